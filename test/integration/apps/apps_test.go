// Package apps_test runs the apps in examples/, and Environments that follow the install's runtimes.
package apps_test

import (
	"testing"

	"lodge.dev/lodge/test/apps"
	"lodge.dev/lodge/test/framework"
)

func TestMain(m *testing.M) { framework.MainWithLodge(m, framework.Options{}) }

func TestApps(t *testing.T) {
	t.Parallel()
	apps.Suite{Cluster: framework.Shared(t), Root: "../../.."}.Run(t)
}
