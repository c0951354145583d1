apiVersion: v2
name: lodge
description: Functions for many tenants on one Kubernetes cluster, with Fission's API
type: application
version: 0.2.0
appVersion: 0.2.0
# ValidatingAdmissionPolicy is stable from 1.30.
kubeVersion: ">=1.30.0-0"
keywords: [serverless, functions, multi-tenancy, fission]
