package lease

// PathHealth is on a router's gateway. It answers anyone's GET with a [Health].
const PathHealth = "/v1/health"

// Health is what a router knows from its connection to the executor.
type Health struct {
	// Leader is true while a leading executor answers this router.
	Leader bool `json:"leader"`
	// Routers counts those that are connected to that executor and are not leaving.
	Routers int `json:"routers,omitempty"`
}
