package manage

import (
	"net/http"
)

// ReasonLastKey refuses a revocation that would open a route to everyone.
const ReasonLastKey = "LastKey"

// Key is an API key's name, and the paths that it opens.
type Key struct {
	Name   string   `json:"name"`
	Routes []string `json:"routes"`
}

// Keys say who may call a function's routes.
type Keys struct {
	Keys []Key    `json:"keys" nullable:"false"`
	Open []string `json:"open,omitempty" doc:"The paths that need no key."`
}

// KeySpec describes a key to be made.
type KeySpec struct {
	Name  string `json:"name,omitempty" doc:"By default, one is made up."`
	Route string `json:"route,omitempty" doc:"Only for the route with this path or name. By default, for all of the function's."`
}

// IssuedKey is a new key.
type IssuedKey struct {
	Key
	Secret string `json:"key" doc:"It is shown this once."`
}

// GetKeys reads the names of a function's API keys, and which routes need none.
type GetKeys struct {
	Returns[Keys]
	InFunction
	Route string `query:"route" doc:"Only the route with this path or name."`
}

// Op implements [Request].
func (GetKeys) Op() Op {
	return Op{
		ID: "getKeys", Method: http.MethodGet, Path: functionPath + "/keys", Needs: View,
		Topic: "API keys", Summary: "Read the names of a function's API keys, and which routes need none",
	}
}

// CreateKey makes a key, and closes the function's routes to callers without one.
type CreateKey struct {
	Returns[IssuedKey]
	InFunction
	Body KeySpec
}

// Op implements [Request].
func (CreateKey) Op() Op {
	return Op{
		ID: "createKey", Method: http.MethodPost, Path: functionPath + "/keys", Needs: Deploy,
		Topic: "API keys", Summary: "Make a key, and close the function's routes to callers without one", Status: http.StatusCreated,
	}
}

// RevokeKey makes a key useless.
type RevokeKey struct {
	Returns[Key]
	InFunction
	Name  string `path:"name"`
	Route string `query:"route" doc:"Only for the route with this path or name."`
	Open  bool   `query:"open" doc:"Also revoke a route's last key, which opens it to everyone."`
}

// Op implements [Request].
func (RevokeKey) Op() Op {
	return Op{
		ID: "revokeKey", Method: http.MethodDelete, Path: functionPath + "/keys/{name}", Needs: Deploy,
		Topic: "API keys", Summary: "Make a key useless",
	}
}
