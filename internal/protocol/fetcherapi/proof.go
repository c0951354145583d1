package fetcherapi

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
)

// The headers that authenticate an exchange with a fetcher.
const (
	// HeaderNonce is fresh for each request.
	HeaderNonce = "X-Lodge-Nonce"
	// HeaderProof carries [RequestProof] one way and [ResponseProof] the other.
	HeaderProof = "X-Lodge-Proof"
	// HeaderSignature is the Ed25519 signature of an order's body, in base64.
	HeaderSignature = "X-Lodge-Signature"
	// HeaderToken carries the token itself, for the kubelet, which can only send fixed text.
	HeaderToken = "X-Lodge-Pod-Token"
)

// RequestProof shows that the caller knows the pod's token, without giving it away.
func RequestProof(token, podUID, nonce string) string {
	return prove(token, "request\n"+podUID+"\n"+nonce+"\n", nil)
}

// ResponseProof shows that body is this pod's answer to this request.
func ResponseProof(token, podUID, nonce string, body []byte) string {
	return prove(token, "response\n"+podUID+"\n"+nonce+"\n", body)
}

func prove(token, context string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(context))
	mac.Write(body)
	return hex.EncodeToString(mac.Sum(nil))
}
