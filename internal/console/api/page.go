package api

import (
	"encoding/base64"
	"slices"
	"strings"

	"lodge.dev/lodge/internal/protocol/manage"
)

// paged returns a page of items in the order of their keys, which must differ. A page starts after
// a key and not at a position, so an item that stays is listed once whatever else comes and goes.
func paged[T any](items []T, paging manage.Paging, key func(T) string) (manage.Page[T], error) {
	after, err := base64.RawURLEncoding.DecodeString(paging.Page)
	if err != nil {
		return manage.Page[T]{}, invalid("page must be the next of an earlier page")
	}
	rest := []T{}
	for _, item := range items {
		if paging.Page == "" || key(item) > string(after) {
			rest = append(rest, item)
		}
	}
	slices.SortFunc(rest, func(a, b T) int { return strings.Compare(key(a), key(b)) })
	if len(rest) <= paging.Limit {
		return manage.Page[T]{Items: rest}, nil
	}
	rest = rest[:paging.Limit]
	return manage.Page[T]{Items: rest, Next: base64.RawURLEncoding.EncodeToString([]byte(key(rest[len(rest)-1])))}, nil
}
