package kube

import (
	"context"
	"errors"
	"net/url"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestCachesResumeAsSoonAsTheServerIsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		back, overloaded := time.Now().Add(time.Hour), apierrors.NewTooManyRequests("busy", 1)
		_, err := untilReached(func(context.Context, metav1.ListOptions) (any, error) {
			if time.Now().Before(back) {
				return nil, &url.Error{Op: "Get", Err: syscall.ECONNREFUSED}
			}
			return nil, overloaded
		})(t.Context(), metav1.ListOptions{})
		if late := time.Since(back); !errors.Is(err, overloaded) || late > 2*redialAfter {
			t.Errorf("got %v, %s after the server was back", err, late)
		}
	})
}
