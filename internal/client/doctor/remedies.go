package doctor

import lodgev1 "lodge.dev/lodge/api/lodge/v1"

// Remedies returns every reason that Lodge gives. After a change, run
// `go test ./internal/client/doctor -update`, which rewrites the manual's copy.
func Remedies() []Topic {
	return []Topic{
		{"The install", installRemedies()},
		{"Tenants and plans", tenantRemedies()},
		{"Any object", objectRemedies()},
		{"Environments and pods", podRemedies()},
		{"Packages and builds", packageRemedies()},
		{"Functions", functionRemedies()},
		{"Versions and aliases", releaseRemedies()},
		{"Routes and ingress", routeRemedies()},
		{"Custom domains", domainRemedies()},
		{"Timers, watches and canaries", triggerRemedies()},
		{"Message queues", queueRemedies()},
		{"The database", databaseRemedies()},
		{"Calls", callRemedies()},
		{"Asynchronous calls", asyncRemedies()},
		{"Storage", storageRemedies()},
	}
}

func well(reason, cause, action string) Remedy {
	return Remedy{Reason: reason, Cause: cause, Action: action, Well: true}
}

func amiss(reason, cause, action string) Remedy {
	return Remedy{Reason: reason, Cause: cause, Action: action}
}

func installRemedies() []Remedy {
	return []Remedy{
		amiss(ReasonUnreachable, "The API server does not answer, or does not accept the credentials.",
			"Check the kubeconfig and its context with `kubectl get --raw /readyz`."),
		amiss(ReasonNotInstalled, "A CRD or a Deployment of Lodge's is missing.",
			"Apply the CRDs with `kubectl apply --server-side -f charts/lodge/crds`, then run `helm upgrade --install lodge charts/lodge -n LODGE --create-namespace`."),
		amiss(ReasonComponentDown, "The executor, the router, storage or the console has too few ready pods, or no executor leads.",
			"A server that is not ready logs why: `kubectl logs -n LODGE -l app.kubernetes.io/name=lodge --prefix --tail=20`."),
		amiss(ReasonNotReported, "The executor has written no status for the object as it is now.",
			"Wait a moment. If it lasts, read the executor's log: `kubectl logs -n LODGE -l app.kubernetes.io/component=executor --tail=50`."),
		amiss(ReasonOpenToStrangers, "A setting is fine for tenants that you trust, and lets a stranger harm others.",
			"For strangers, run `helm upgrade lodge charts/lodge -n LODGE --reuse-values -f charts/lodge/values-strangers.yaml --set domain=DOMAIN`, and move tenants to its plans."),
		amiss(ReasonPoliciesNotEnforced, "The network plugin let through a connection that a NetworkPolicy forbids, so any pod can call any function's pod, and a plan's `egress` has no effect.",
			"Turn on the plugin's enforcement, or install one that has it. Then run `lodge doctor --platform --probe-network` again."),
		amiss(ReasonProbeLeft, "The network probe could not delete its pods or policies. They affect nothing else, and a later probe removes them.",
			"Run `kubectl delete pods,networkpolicies -n LODGE -l lodge.dev/network-probe`."),
		amiss(lodgev1.ReasonMissingRight, "A component lacks a right. The message names its verb, its resource and the role that should grant it.",
			"Restore the roles with `helm upgrade lodge charts/lodge -n LODGE --reuse-values`, or, if you installed `deploy/install.yaml`, with `kubectl apply -f deploy/multitenant/rbac.yaml`. Nothing needs a restart."),
	}
}

func tenantRemedies() []Remedy {
	return []Remedy{
		well(lodgev1.ReasonOnboarded, "The tenant's accounts, bindings and policies exist, and the grant is proved.", ""),
		well(lodgev1.ReasonPlanApplied, "The plan that the Namespace asks for is in effect.", ""),
		amiss(lodgev1.ReasonNotATenant, "The namespace lacks the label `fission.io/managed=true`. `True`, `yes` and an annotation do not count. Lodge's own namespace and Kubernetes' own are never tenants.",
			"Run `lodge tenant add NAMESPACE`, or `kubectl label namespace NAMESPACE fission.io/managed=true --overwrite`."),
		amiss(lodgev1.ReasonTenantNotReady, "The tenant's onboarding has not finished, or has failed.",
			"Read the cause with `lodge tenant describe NAMESPACE`."),
		amiss(lodgev1.ReasonProvisioningFailed, "An admission policy, a quota or an outage keeps Lodge from writing one of its objects in the tenant.",
			"Allow the object that the message names; Lodge keeps trying. See `kubectl get events -n NAMESPACE`."),
		amiss(lodgev1.ReasonSuspended, "The operator has suspended the tenant.",
			"Have an operator run `lodge tenant resume NAMESPACE`."),
		amiss(lodgev1.ReasonPlanNotFound, "The Namespace names a TenantPlan that does not exist, so the default plan applies.",
			"Create the plan, or choose one of `kubectl get tenantplans` with `lodge tenant add NAMESPACE --plan PLAN`."),
		amiss(lodgev1.ReasonPlanDeleted, "The tenant's TenantPlan was deleted. The tenant keeps the terms that it last had, but for shared spares.",
			"Create the plan again, or choose one of `kubectl get tenantplans` with `lodge tenant add NAMESPACE --plan PLAN`."),
		amiss(lodgev1.ReasonPlanInvalid, "Kubernetes refuses the ResourceQuota or LimitRange that the plan's `resources` give.",
			"Correct the field that the message names with `kubectl edit tenantplan PLAN`."),
		amiss(lodgev1.ReasonLimitExceeded, "An object or a call is beyond a limit of the tenant's plan. The message names the limit.",
			"Delete objects or call less often, or have an operator run `lodge tenant add NAMESPACE --plan PLAN` with a larger plan."),
	}
}

func objectRemedies() []Remedy {
	return []Remedy{
		amiss(lodgev1.ReasonForeignReference, "The object refers to one in another namespace.",
			"Copy that object into this namespace, and change the reference with `kubectl edit KIND NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonEnvironmentNotFound, "The Environment that the object names does not exist.",
			"Create it, or name one of `kubectl get environments -n NAMESPACE`."),
		amiss(lodgev1.ReasonFunctionNotFound, "The Function that a trigger or a call names does not exist.",
			"Create it with `lodge deploy FILE --name FUNCTION -n NAMESPACE`, or name one of `lodge list -n NAMESPACE`."),
		amiss(lodgev1.ReasonNotServed, "Lodge stores objects of this kind, but does not act on them.",
			"Call the functions from a program of your own, and run `kubectl delete KIND NAME -n NAMESPACE`."),
	}
}

func podRemedies() []Remedy {
	return []Remedy{
		well(lodgev1.ReasonSharesSpares, "A function without a pod takes a spare that the plan's tenants share.", ""),
		amiss(lodgev1.ReasonNeedsOwnPods, "It asks for something that a shared spare does not have, so a first call waits for a pod to start.",
			"If that is too slow, remove what the message names with `kubectl edit KIND NAME -n NAMESPACE`."),
		well(lodgev1.ReasonAvailable, "Nothing is known to keep the Environment's pods from starting.", ""),
		amiss(lodgev1.ReasonInvalidPodSpec, "A `container` or `podspec` overlay cannot be merged, or asks for something that tenants may not have.",
			"Remove the field that the message names with `kubectl edit KIND NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonRuntimeNotFound, "The Environment's annotation `lodge.dev/runtime` names a runtime that this install does not offer.",
			"Give one that the message lists, or remove the annotation, with `kubectl edit environments -n NAMESPACE`."),
		amiss(lodgev1.ReasonRuntimeRejected, "The code does not load on its runtime's new image, or crashes there, so it stays on the earlier one.",
			"Mend what the message names and deploy. To try the same code again, and build it anew, deploy with `--force`."),
		amiss(lodgev1.ReasonRuntimeDelayed, "No pod of its runtime's new image has started for it, so it stays on the earlier one.",
			"It is tried again every minute while it has pods. If the image cannot be pulled, have an operator correct the install's `runtimes`."),
		amiss(lodgev1.ReasonImageNotAllowed, "The tenant's plan does not allow the image.",
			"Use an image that it allows, or have an operator add a pattern to the plan's `allowedImages`."),
		amiss(lodgev1.ReasonImagePullFailed, "The node cannot pull the image: its name or tag is wrong, or the registry wants a login.",
			"Correct the image, or set `imagepullsecret`, with `kubectl edit environments -n NAMESPACE`. A container function has its image in its own `podspec`."),
		amiss(lodgev1.ReasonQuotaExceeded, "A ResourceQuota allows no further pod.",
			"See `kubectl describe resourcequota -n NAMESPACE`. Delete pods, or have an operator raise the quota or the plan."),
		amiss(lodgev1.ReasonPodRefused, "The API server refuses the pod, through Pod Security, a LimitRange or a webhook.",
			"If the namespace enforces `restricted`, have an operator set `podSecurity: restricted` in its plan with `kubectl edit tenantplan PLAN`. Otherwise change what the message names."),
		amiss(lodgev1.ReasonUnschedulable, "No node has room for the pod, or none suits its selector.",
			"Lower the `resources`, or have an operator add nodes. `kubectl get events -n NAMESPACE` has the scheduler's words."),
		amiss(lodgev1.ReasonContainerFailed, "A container could not be started, or exited before it served.",
			"Correct its command, or raise its memory if it was OOMKilled. See `kubectl describe pods -n NAMESPACE -l lodge.dev/role`."),
	}
}

func packageRemedies() []Remedy {
	return []Remedy{
		well(lodgev1.ReasonRunnable, "The Package's deployment archive is run as it is.", ""),
		well(lodgev1.ReasonBuilt, "The Package's current source has been built.", ""),
		well(lodgev1.ReasonBuildQueued, "The build waits for its turn, or for room within the plan.",
			"Wait with `kubectl get packages -n NAMESPACE --watch`."),
		well(lodgev1.ReasonBuilding, "The build's pod is starting or running.",
			"Wait with `kubectl get packages -n NAMESPACE --watch`."),
		amiss(lodgev1.ReasonNoCode, "The Package has neither a source nor a deployment archive.",
			"Give it code with `lodge deploy FILE --name NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonNoBuilder, "The Package has source, but its Environment has no builder image.",
			"Set `builder.image` with `kubectl edit environments -n NAMESPACE`, or deploy code that needs no build."),
		amiss(lodgev1.ReasonBuildFailed, "The build command failed, or left no usable result.",
			"Read its output with `kubectl get package NAME -n NAMESPACE -o jsonpath='{.status.buildlog}'`, correct the source and deploy again. `lodge deploy --force` builds the same source again."),
		amiss(lodgev1.ReasonBuildTimedOut, "The build was stopped at its deadline.",
			"See where it stood with `kubectl get package NAME -n NAMESPACE -o jsonpath='{.status.buildlog}'`. A plan with closed egress keeps a build from its registries."),
		amiss(lodgev1.ReasonUploadFailed, "The build's result could not be stored.",
			"Free stored bytes by deleting Packages, or have an operator look at storage. Then run `lodge deploy --force`."),
	}
}

func functionRemedies() []Remedy {
	return []Remedy{
		well(lodgev1.ReasonLive, "The current code has been loaded, and no older code answers.", ""),
		well(lodgev1.ReasonNotLoadedYet, "All that the Function refers to is there. Its first call will load it.",
			"To try it, run `lodge invoke NAME -n NAMESPACE`."),
		well(lodgev1.ReasonUpdating, "Pods with the current code are starting, or older ones still answer.",
			"Wait with `kubectl wait function NAME -n NAMESPACE --for=condition=Ready`."),
		amiss(ReasonStalled, "The Function has been `Updating` for five minutes longer than loading its code and ending its calls may take.",
			"See what its pods wait for with `kubectl describe pods -n NAMESPACE -l functionName=NAME`, and read `lodge logs NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonPackageNotFound, "The Function's Package does not exist.",
			"Create it with `lodge deploy FILE --name NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonPackageNotReady, "The Package has no runnable code yet, or its build failed.",
			"Read the build's output with `lodge logs NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonSecretNotFound, "A Secret that the Function names does not exist, or lacks the key that a variable needs.",
			"Create it with `kubectl create secret generic SECRET -n NAMESPACE --from-literal=KEY=VALUE`."),
		amiss(lodgev1.ReasonConfigMapNotFound, "A ConfigMap that the Function names does not exist, or lacks the key that a variable needs.",
			"Create it with `kubectl create configmap CONFIGMAP -n NAMESPACE --from-literal=KEY=VALUE`."),
		amiss(lodgev1.ReasonInvalidConfiguration, "A variable, a `mountPath` or the command cannot be given to the Function.",
			"Correct what the message names with `kubectl edit function NAME -n NAMESPACE`, or in the Secret or ConfigMap that it comes from."),
		amiss(lodgev1.ReasonFieldIgnored, "The Function runs, but without its `resources`, its `podspec` or some keys of its `envFrom`.",
			"Do as the message says, or remove that part, with `kubectl edit function NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonDownloadFailed, "The archive's URL could not be fetched from the tenant's pod.",
			"Check the URL and the plan's egress, or upload the code again with `lodge deploy FILE --name NAME -n NAMESPACE --force`."),
		amiss(lodgev1.ReasonChecksumMismatch, "The downloaded archive is not the one that the Package's checksum names.",
			"Set `checksum.sum` to the archive's `sha256sum` with `kubectl edit packages -n NAMESPACE`."),
		amiss(lodgev1.ReasonBadArchive, "The zip is corrupt, too large unpacked, or has an entry outside its folder.",
			"Pack it again with `lodge deploy FOLDER --name NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonLoadFailed, "The runtime refused the code, or did not load it in time: a syntax error, a missing module or a wrong entry point.",
			"Read the output with `lodge logs NAME -n NAMESPACE`, correct the code and deploy it again."),
		amiss(lodgev1.ReasonAutoscalerRefused, "The API server refuses the Function's `hpaMetrics` or `hpaBehavior`.",
			"Correct them with `kubectl edit function NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonCrashed, "The function's process exited, or was killed, after it had loaded the code. The message has the exit code and the last lines of output.",
			"Read `lodge logs NAME -n NAMESPACE`. Correct the code, or raise its memory if it was OOMKilled."),
		amiss(lodgev1.ReasonPodStuck, "A call did not end within `functionTimeout`, and its pod then answered no other. Lodge replaces such a pod.",
			"Look for an endless loop or a deadlock with `lodge logs NAME -n NAMESPACE`, or raise `functionTimeout` if the work takes that long."),
		amiss(lodgev1.ReasonPodSilent, "Nothing in a pod answers any more, as when its node is lost. Lodge replaces such a pod.",
			"If it comes back, have an operator look at `kubectl get nodes` and at the network to the pods."),
		amiss(lodgev1.ReasonCallsUnanswered, "The function's latest calls all timed out, or it closed their connections without an answer.",
			"Make the code answer every call; `lodge logs NAME -n NAMESPACE` has its output. The next answer clears this."),
	}
}

func routeRemedies() []Remedy {
	return []Remedy{
		well(lodgev1.ReasonRouted, "Routers send matching requests to the trigger's function.", ""),
		well(lodgev1.ReasonIngressCreated, "The Ingress is as the trigger describes it.", ""),
		amiss(lodgev1.ReasonInvalidRoute, "The path is not a valid template, or the trigger names no method.",
			"Correct it with `kubectl edit httptrigger NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonInvalidCorsConfig, "The trigger's `corsConfig` cannot be used, so the trigger refuses its requests.",
			"Correct it with `kubectl edit httptrigger NAME -n NAMESPACE`. An origin reads like `https://shop.example`, with no final slash."),
		amiss(lodgev1.ReasonAliasNotFound, "The function has no alias of the name that a trigger or a call gives.",
			"Create the FunctionAlias, or name one of `kubectl get functionaliases -n NAMESPACE`. A version goes by its full name, such as `shop-v3`."),
		amiss(lodgev1.ReasonDuplicateRoute, "An older trigger of the same tenant has the same host, path and methods.",
			"Change or delete one of the two; `kubectl get httptriggers -n NAMESPACE` shows both."),
		amiss(lodgev1.ReasonRouteConflict, "On the shared host, an older route of another tenant takes the requests. The tenant's own hosts still serve the trigger.",
			"With `kubectl edit httptrigger NAME -n NAMESPACE`, choose another path, or set `host` to one of the tenant's own."),
		amiss(lodgev1.ReasonRouteNotShared, "The shared host is off, or does not serve this form of route, such as one that starts with a wildcard.",
			"Call it on one of the hosts that `lodge tenant describe NAMESPACE` shows, or start its path with a fixed segment."),
		amiss(lodgev1.ReasonHostNotAllowed, "The trigger names a host that is not this tenant's to use.",
			"Use a host that `lodge tenant describe NAMESPACE` shows, or have an operator run `lodge tenant add NAMESPACE --host HOST`."),
		amiss(lodgev1.ReasonIngressNotAllowed, "The Ingress would have a path, an annotation or a TLS Secret that tenants may not use.",
			"Remove it from `ingressconfig` with `kubectl edit httptrigger NAME -n NAMESPACE`, or have an operator add the annotation to the chart's `ingress.tenantAnnotations`."),
		amiss(lodgev1.ReasonIngressRefused, "The API server or an admission webhook refuses the Ingress.",
			"Change what the message names with `kubectl edit httptrigger NAME -n NAMESPACE`. Lodge keeps trying."),
	}
}

func triggerRemedies() []Remedy {
	return []Remedy{
		well(lodgev1.ReasonScheduled, "The timer fires at its next time.", ""),
		well(lodgev1.ReasonWatching, "Changes are delivered to the function.", ""),
		well(lodgev1.ReasonSucceeded, "The function answered the last delivery with a status below 400.", ""),
		well(lodgev1.ReasonRollingOut, "Weight moves to the new function in each round that goes well.", ""),
		well(lodgev1.ReasonRolledOut, "The new function has all the weight.", ""),
		amiss(lodgev1.ReasonInvalidSchedule, "The cron line does not parse, or never comes due.",
			"Correct `cron` with `kubectl edit timetrigger NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonInvalidSubpath, "The timer's `subpath` is not a plain path below its function.",
			"Correct it with `kubectl edit timetrigger NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonTimersBlocked, "The ConfigMap `lodge-timers` is missing, or the executor may not update it.",
			"Have an operator restore it with `helm upgrade lodge charts/lodge -n LODGE --reuse-values`."),
		amiss(lodgev1.ReasonInvalidWatch, "The watch trigger's `type` or `labelselector` is not valid.",
			"Correct it with `kubectl edit kuberneteswatchtrigger NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonWatchFailed, "The API server refuses the watch.",
			"Have an operator check the executor's rights with `lodge doctor NAMESPACE`. Lodge keeps trying."),
		amiss(lodgev1.ReasonFunctionFailed, "The function answered the last delivery with a status of 400 or more.",
			"Read its output with `lodge logs FUNCTION -n NAMESPACE`."),
		amiss(lodgev1.ReasonNotDelivered, "No router took the last delivery in time, so the function did not run.",
			"Have an operator check the routers with `lodge doctor NAMESPACE`."),
		amiss(lodgev1.ReasonAnswerLost, "The connection broke after the last delivery was sent. The function may have run, and is not called again.",
			"See whether it ran with `lodge logs FUNCTION -n NAMESPACE`."),
		amiss(lodgev1.ReasonRollingBack, "Too many calls of the new function failed, and its weight is about to go back.",
			"Read its output with `lodge logs FUNCTION -n NAMESPACE`."),
		amiss(lodgev1.ReasonRolledBack, "The rollout failed or was aborted.",
			"Mend the new function, run `kubectl delete canaryconfig NAME -n NAMESPACE`, and create the rollout again."),
		amiss(lodgev1.ReasonInvalidCanary, "The duration or the increment is unusable, the trigger does not weigh both functions, or its alias cannot be moved.",
			"Correct it with `kubectl edit canaryconfig NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonTriggerNotFound, "The HTTPTrigger that the canary names does not exist.",
			"Create it, or name one of `kubectl get httptriggers -n NAMESPACE`."),
		amiss(lodgev1.ReasonCanaryConflict, "An older rollout of the same trigger has not ended.",
			"Wait for it, or delete it; `kubectl get canaryconfigs -n NAMESPACE` shows both."),
	}
}

func callRemedies() []Remedy {
	return []Remedy{
		amiss(lodgev1.ReasonRouteNotFound, "No trigger takes the request's host and path.",
			"Compare them with `lodge list -n NAMESPACE`. A trailing slash counts, and a namespace that is not a tenant has no routes."),
		amiss(lodgev1.ReasonMethodNotAllowed, "A trigger takes the path, but not with this method.",
			"Add the method to the trigger's `methods`, or give it to `lodge deploy --method`."),
		amiss(lodgev1.ReasonInvalidPath, "The request's path is too long, too costly to match, or has a NUL byte.",
			"Shorten the path, and send data in the query or the body."),
		amiss(lodgev1.ReasonReservedPath, "The function would get a path on which its runtime loads code, such as `/specialize`.",
			"Use another path."),
		amiss(lodgev1.ReasonInvalidRequest, "The request's body is malformed, cut short or too slow.",
			"Check the caller, and any proxy between it and the router."),
		amiss(lodgev1.ReasonUnauthenticated, "The router's login or the gateway needs a token that the call lacks, or the password is wrong.",
			"Log in again and send the token. `lodge invoke` gets the gateway's token by itself."),
		amiss(lodgev1.ReasonKeyMissing, "The route has API keys, and the call bears none.",
			"Send one as `Authorization: Bearer KEY` or `X-Api-Key: KEY`. With the router's login on, only the second works."),
		amiss(lodgev1.ReasonKeyInvalid, "The call's key is not one of the route's.",
			"Send the key itself, and not its name or hash. A lost key cannot be read back: make a new one."),
		amiss(lodgev1.ReasonOriginNotAllowed, "A browser asked leave for a page whose origin the route does not allow.",
			"Add the origin to `corsConfig.allowOrigins` with `kubectl edit httptrigger NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonForeignCaller, "A function was called by name from outside its tenant.",
			"Call it through one of its routes."),
		amiss(lodgev1.ReasonQueueFull, "Too many calls wait already: for the function, for its tenant or in the router.",
			"Retry after `Retry-After`. Raise the Function's `concurrency` or `requestsPerPod`."),
		amiss(lodgev1.ReasonNoPodAvailable, "No pod had room for the call in the time that it may wait.",
			"Raise the Function's `concurrency` or `requestsPerPod`. `lodge doctor NAMESPACE` tells whether pods can start."),
		amiss(lodgev1.ReasonStartsBusy, "The function has no pod, and more pods wait to start than the cluster can start in time.",
			"Retry after `Retry-After`. A longer `idletimeout` saves starts; the operator can add nodes."),
		amiss(lodgev1.ReasonFunctionTimeout, "The call outlasted `functionTimeout` or a stream's `maxDurationSeconds`, or the plan's cap on them.",
			"Raise `functionTimeout` with `kubectl edit function NAME -n NAMESPACE`. A Node handler that returns no `status` may never answer."),
		amiss(lodgev1.ReasonStreamIdle, "A streaming function sent nothing for its `idleTimeoutSeconds`.",
			"Have it send something now and then, or raise `streaming.idleTimeoutSeconds` with `kubectl edit function NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonCallAbandoned, "The caller closed its sending side, which looks like a hang-up, or the router's time to stop ran out. The call may have run.",
			"Keep the connection open until the answer has come. See whether it ran with `lodge logs FUNCTION -n NAMESPACE`."),
		amiss(lodgev1.ReasonNoAnswer, "The call was sent, but the connection ended without an answer. It may have run.",
			"See whether the function crashed or ran out of memory with `lodge logs NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonExecutorUnavailable, "The call needs a new pod, and the router can reach no executor to ask for one.",
			"Retry, and have an operator run `lodge doctor`."),
		amiss(lodgev1.ReasonRouterUnavailable, "The router is starting or stopping, or cannot reach what it needs for this call.",
			"Retry, and have an operator run `lodge doctor`."),
	}
}

func storageRemedies() []Remedy {
	return []Remedy{
		amiss(lodgev1.ReasonStorageDenied, "The caller's ticket, token or address does not allow the request.",
			"Tenants upload with `lodge deploy`. Operators reach storage through a port-forward."),
		amiss(lodgev1.ReasonStorageBadRequest, "The request lacks a part, or a part is malformed.",
			"Correct the part that the message names."),
		amiss(lodgev1.ReasonStorageFull, "The volume or the database has no room.",
			"Delete unused Packages, or have an operator enlarge the chart's `storage.volume.size`, or PostgreSQL's disk."),
		amiss(lodgev1.ReasonStorageFailed, "The volume, the bucket or the API server failed.",
			"Try again. If it lasts, read `kubectl logs -n LODGE deployment/storagesvc`."),
		amiss(lodgev1.ReasonArchiveNotFound, "No archive has this id, or it is another tenant's.",
			"Upload the code again with `lodge deploy --force`."),
		amiss(lodgev1.ReasonUploadTooLarge, "The archive is larger than storage accepts.",
			"Leave files out with `.lodgeignore`, or have an operator raise the chart's `storage.maxArchiveBytes`."),
		amiss(lodgev1.ReasonUploadBroken, "The upload stalled or ended early, and nothing of it was kept.",
			"Deploy again."),
	}
}
