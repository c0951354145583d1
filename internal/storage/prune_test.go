package storage

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

func using(ids ...string) func(context.Context) (sets.Set[string], error) {
	return func(context.Context) (sets.Set[string], error) { return sets.New(ids...), nil }
}

func TestPruneNeedsProof(t *testing.T) {
	onBothBuckets(t, func(t *testing.T, address string) {
		ctx, foreign := t.Context(), []string{fissionKey, "backups/db.sql", archiveFolder + "README"}
		before := newFixture(t, Config{Bucket: address})
		for _, key := range foreign {
			must(t, before.bucket.Put(ctx, key, strings.NewReader("foreign")))
		}
		used, unused, lately, fetched := before.store("a"), before.uploader("acme").store("b"), before.store("c"), before.store("d")

		f := newFixture(t, Config{Bucket: address, PruneGrace: time.Nanosecond})
		wantLeft := func(ids ...string) {
			t.Helper()
			got := sets.New(slices.DeleteFunc(f.listed(), func(id string) bool { return !ownID.MatchString(id) })...)
			if !got.Equal(sets.New(ids...)) {
				t.Fatalf("left are %v, want %v", sets.List(got), ids)
			}
		}
		must(t, f.prune(ctx, using(used, lately)))
		wantLeft(used, unused, lately, fetched)

		away := errors.New("the API server is away")
		if err := f.prune(ctx, func(context.Context) (sets.Set[string], error) { return nil, away }); !errors.Is(err, away) {
			t.Fatalf("prune() = %v, want %v", err, away)
		}
		wantLeft(used, unused, lately, fetched)

		must(t, f.prune(ctx, func(context.Context) (sets.Set[string], error) {
			f.get(fetched).want(t, http.StatusOK)
			return sets.New(used), nil
		}))
		wantLeft(used, lately, fetched)
		if bytes := f.inventory.bytesByOwner()["acme"]; bytes != 0 {
			t.Errorf("acme is still charged %d bytes", bytes)
		}

		f.PruneGrace = time.Hour
		must(t, f.prune(ctx, using()))
		must(t, f.prune(ctx, using()))
		wantLeft(used, lately, fetched)

		f.PruneGrace = time.Nanosecond
		must(t, f.prune(ctx, using()))
		wantLeft()
		for _, key := range foreign {
			object, err := f.bucket.Get(ctx, key)
			must(t, err)
			object.Close()
		}
	})
}

func TestIDsIn(t *testing.T) {
	source, deployment, built := newID("acme"), newID(operator), newID("acme")
	var pkg fissionv1.Package
	pkg.Spec.Source.URL = "https://mirror.example/" + source + ".zip"
	pkg.Spec.Deployment.URL = "http://storagesvc.fission/v1/archive?id=" + strings.ReplaceAll(deployment, "_", "%5F")
	pkg.Status.Artifact = &fissionv1.Artifact{URL: "http://127.0.0.1:2/v1/archive?id=" + built}
	if got, want := sets.New(idsIn(&pkg)...), sets.New(source, deployment, built); !got.Equal(want) {
		t.Errorf("idsIn() = %v, want %v", got, want)
	}
}
