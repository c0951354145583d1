// Package console_test is about the management API and the console: what a token and a browser can do.
package console_test

import (
	"testing"

	"lodge.dev/lodge/test/framework"
)

func TestMain(m *testing.M) { framework.MainWithLodge(m, framework.Options{Console: true}) }
