package web_test

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/sample"
)

func TestLongFormsAreBounded(t *testing.T) {
	c, long := sample.Start(t, sample.Busy), strings.Repeat("x", 20<<10)
	post(t, "", c.URL+"/login", url.Values{"token": {long}}).want(t, http.StatusRequestEntityTooLarge, "16 KiB")

	arrived, free := make(chan struct{}, 8), make(chan struct{})
	release := sync.OnceFunc(func() { close(free) })
	defer release()
	c.Handle(manage.SetSecret{}.Op(), func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); len(body) > len(long) {
			arrived <- struct{}{}
			<-free
		}
		sample.Refuse(w, manage.Invalidf("the API has seen it"))
	})
	set := func(value string) reply {
		return post(t, manage.Deploy, c.URL+"/t/acme/secrets", url.Values{"do": {"set"}, "name": {"stripe"}, "key": {"KEY"}, "value": {value}})
	}
	var sending sync.WaitGroup
	for range 4 {
		sending.Go(func() { set(long) })
		<-arrived
	}
	set(long).want(t, http.StatusTooManyRequests, "long forms are under way")
	set("short").want(t, http.StatusUnprocessableEntity, "has seen it")
	release()
	sending.Wait()
	set(long).want(t, http.StatusUnprocessableEntity, "has seen it")
}
