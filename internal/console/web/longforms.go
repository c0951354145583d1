package web

import (
	"net/http"
	"sync"

	"lodge.dev/lodge/internal/protocol/manage"
)

// So many long forms may be under way on one replica.
const (
	longFormsOfTenant = 4
	longFormsOfAll    = 32
)

// longForms bounds the memory that forms take before the API has seen them.
type longForms struct {
	mu   sync.Mutex
	open map[string]int
	all  int
}

// enter counts a form until it leaves, or refuses it.
func (l *longForms) enter(tenant string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open[tenant] >= longFormsOfTenant || l.all >= longFormsOfAll {
		return manage.Errorf(http.StatusTooManyRequests, manage.ReasonTooMany, "too many long forms are under way; go back, and send this one again in a moment")
	}
	if l.open == nil {
		l.open = map[string]int{}
	}
	l.open[tenant]++
	l.all++
	return nil
}

func (l *longForms) leave(tenant string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all--
	if l.open[tenant]--; l.open[tenant] == 0 {
		delete(l.open, tenant)
	}
}
