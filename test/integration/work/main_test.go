// Package work_test is about what outlives a pod: asynchronous calls, topics, brokers and logs.
package work_test

import (
	"testing"

	"lodge.dev/lodge/test/framework"
)

func TestMain(m *testing.M) { framework.MainWithLodge(m, framework.Options{Executors: 2}) }
