package queue

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestALongCallsLeaseIsRenewedInTime(t *testing.T) {
	for _, life := range []time.Duration{time.Second, 30 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			last := time.Now()
			renew := func() error {
				if gap := time.Since(last); gap > life/2 {
					t.Errorf("a lease of %s went %s without a renewal", life, gap)
				}
				last = time.Now()
				return nil
			}
			sub := Subscription{Handle: func(context.Context, Message) Verdict {
				time.Sleep(10 * life)
				return Done
			}}
			if got := sub.Holding(t.Context(), Message{}, life, renew); got != Done {
				t.Errorf("the verdict is %d", got)
			}
			_ = renew() // it has held to the end
		})
	}
}
