package manage

import (
	"net/http"
	"time"
)

// ReasonInUse refuses to delete a secret that functions need.
const ReasonInUse = "InUse"

// Variable is one of a function's variables. No value is ever read back.
type Variable struct {
	Name      string `json:"name" doc:"Empty where a whole secret gives a variable for each of its keys."`
	Secret    string `json:"secret,omitempty" doc:"The secret that has the value."`
	ConfigMap string `json:"configMap,omitempty" doc:"The ConfigMap that has it, for a function that was made by other means."`
	Key       string `json:"key,omitempty"`
}

// VariableSpec is a value, or where to find one.
type VariableSpec struct {
	Value  string `json:"value,omitempty"`
	Secret string `json:"secret,omitempty" doc:"Take the value from this secret instead."`
	Key    string `json:"key,omitempty" doc:"The secret's key: by default, the variable's name."`
}

// Secret is a set of values. None is ever read back.
type Secret struct {
	Name    string    `json:"name"`
	Keys    []string  `json:"keys"`
	UsedBy  []string  `json:"usedBy"`
	Created time.Time `json:"created"`
}

// SecretSpec has the values to store. The secret's other keys stay.
type SecretSpec struct {
	Values map[string]string `json:"values,omitempty"`
	Binary map[string][]byte `json:"binary,omitempty" doc:"Values in base64."`
}

// Written says what a write has done.
type Written struct {
	Outcome string `json:"outcome" enum:"created,updated,unchanged"`
}

// DeletedSecret names the functions that a forced deletion has left without a value.
type DeletedSecret struct {
	UsedBy []string `json:"usedBy,omitempty"`
}

// ListVariables lists a function's variables, without their values.
type ListVariables struct {
	Returns[Page[Variable]]
	InFunction
	Paging
}

// Op implements [Request].
func (ListVariables) Op() Op {
	return Op{
		ID: "listVariables", Method: http.MethodGet, Path: functionPath + "/variables", Needs: View,
		Topic: "Variables", Summary: "List a function's variables, without their values",
	}
}

// SetVariable sets a variable, and wait until the function runs with it.
type SetVariable struct {
	Returns[None]
	InFunction
	Name string `path:"name"`
	Body VariableSpec
}

// Op implements [Request].
func (SetVariable) Op() Op {
	return Op{
		ID: "setVariable", Method: http.MethodPut, Path: functionPath + "/variables/{name}", Needs: Deploy,
		Topic: "Variables", Summary: "Set a variable, and wait until the function runs with it",
	}
}

// DeleteVariable removes a variable, and wait until the function runs without it.
type DeleteVariable struct {
	Returns[None]
	InFunction
	Name string `path:"name"`
}

// Op implements [Request].
func (DeleteVariable) Op() Op {
	return Op{
		ID: "deleteVariable", Method: http.MethodDelete, Path: functionPath + "/variables/{name}", Needs: Deploy,
		Topic: "Variables", Summary: "Remove a variable, and wait until the function runs without it",
	}
}

// ListSecrets lists a tenant's secrets, without their values.
type ListSecrets struct {
	Returns[Page[Secret]]
	InTenant
	Paging
}

// Op implements [Request].
func (ListSecrets) Op() Op {
	return Op{
		ID: "listSecrets", Method: http.MethodGet, Path: tenantPath + "/secrets", Needs: View,
		Topic: "Variables", Summary: "List a tenant's secrets, without their values",
	}
}

// SetSecret stores values in a secret.
type SetSecret struct {
	Returns[Written]
	InTenant
	Name string `path:"name"`
	Body SecretSpec
}

// Op implements [Request].
func (SetSecret) Op() Op {
	return Op{
		ID: "setSecret", Method: http.MethodPut, Path: tenantPath + "/secrets/{name}", Needs: Deploy,
		Topic: "Variables", Summary: "Store values in a secret", MaxBodyBytes: 2 << 20,
	}
}

// DeleteSecret deletes a secret, or one of its keys.
type DeleteSecret struct {
	Returns[DeletedSecret]
	InTenant
	Name  string `path:"name"`
	Key   string `query:"key"`
	Force bool   `query:"force" doc:"Delete it although functions use it."`
}

// Op implements [Request].
func (DeleteSecret) Op() Op {
	return Op{
		ID: "deleteSecret", Method: http.MethodDelete, Path: tenantPath + "/secrets/{name}", Needs: Deploy,
		Topic: "Variables", Summary: "Delete a secret, or one of its keys",
	}
}
