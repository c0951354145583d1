//go:build e2e

package e2e_test

import (
	"testing"

	"lodge.dev/lodge/test/apps"
	"lodge.dev/lodge/test/framework"
)

func TestApps(t *testing.T) {
	t.Parallel()
	apps.Suite{Cluster: framework.Shared(t), Root: "../.."}.Run(t)
}
