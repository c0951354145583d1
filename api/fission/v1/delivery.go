package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Delivery is how a call by a timer or a watch has ended.
type Delivery struct {
	// Time is the timer's occurrence, or when the watch saw the change.
	Time metav1.Time `json:"time"`
	// Reason is Succeeded, FunctionFailed, CallStored, or why the function gave no answer.
	Reason string `json:"reason"`
	// StatusCode is that of the answer, if there was one.
	// +optional
	StatusCode int `json:"statusCode,omitempty"`
	// Message says more about the reason.
	// +optional
	Message string `json:"message,omitempty"`
	// CallID names the asynchronous call that a timer's occurrence was stored as.
	// +optional
	CallID string `json:"callID,omitempty"`
}
