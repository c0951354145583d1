package manage

import (
	"net/http"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

const (
	// PartSpec names the first part of a deploy's form, which is a [DeploySpec].
	PartSpec = "spec"
	// PartCode names each other part.
	PartCode = "code"
	// MaxSpecBytes bounds the first part.
	MaxSpecBytes = 4 << 20

	// DefaultDeploySeconds is how long a deploy waits for one function.
	DefaultDeploySeconds = 600
	// MaxDeploySeconds is the longest that it can.
	MaxDeploySeconds = 3600
)

// DeploySpec describes a deploy of code that the caller has packed.
type DeploySpec struct {
	Functions      []FunctionSpec `json:"functions" maxItems:"500" doc:"Exactly one, unless there is a project."`
	Project        *ProjectSpec   `json:"project,omitempty" doc:"With it, what a function leaves out is removed, and not kept."`
	Force          bool           `json:"force,omitempty" doc:"Upload, build and load code that has not changed."`
	TimeoutSeconds float64        `json:"timeoutSeconds,omitempty" minimum:"0" maximum:"3600" doc:"For each function. The default is 600."`
	Manifests      bool           `json:"manifests,omitempty" doc:"Have a preview give each object as it would be written."`
}

// ProjectSpec names the stage of a project that the functions are.
type ProjectSpec struct {
	Name  string `json:"name" maxLength:"63" pattern:"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"`
	Stage string `json:"stage,omitempty" maxLength:"63" pattern:"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"`
	Prune bool   `json:"prune,omitempty" doc:"Remove the functions that this stage made, and no longer has."`
}

// FunctionSpec says what one function should be. What is absent stays as it is, and an empty value returns it to its default.
type FunctionSpec struct {
	Name        string      `json:"name"`
	Code        CodeSpec    `json:"code"`
	Runtime     string      `json:"runtime,omitempty" doc:"The language, if the user has named it."`
	Environment string      `json:"environment,omitempty"`
	Command     *string     `json:"command,omitempty"`
	Origin      *OriginSpec `json:"origin,omitempty"`
	Place       *PlaceSpec  `json:"place,omitempty"`

	Routes     []DeployRoute    `json:"routes,omitzero" maxItems:"200" doc:"They replace those that deploys have made."`
	SkipRoutes bool             `json:"skipRoutes,omitempty"`
	Schedules  []DeploySchedule `json:"schedules,omitzero" maxItems:"200" doc:"They replace those that deploys have made."`

	Variables       map[string]string    `json:"variables,omitempty"`
	SecretVariables map[string]SecretRef `json:"secretVariables,omitempty"`
	WholeSecrets    []string             `json:"wholeSecrets,omitempty" doc:"Each of their keys becomes a variable."`
	Unset           []string             `json:"unset,omitempty" doc:"Variables and whole secrets to remove."`
	Secrets         []string             `json:"secrets,omitzero" doc:"They become files."`
	ConfigMaps      []string             `json:"configMaps,omitzero" doc:"They become files."`

	Memory      *string   `json:"memory,omitempty" doc:"Like 512Mi."`
	CallTimeout *Duration `json:"callTimeout,omitempty" doc:"Like 30s."`
	CallsPerPod *int      `json:"callsPerPod,omitempty"`
	Streaming   *bool     `json:"streaming,omitempty"`
	Attempts    *int      `json:"attempts,omitempty"`
	MaxAge      *Duration `json:"maxAge,omitempty" doc:"Like 6h."`
	OnSuccess   *string   `json:"onSuccess,omitempty"`
	OnFailure   *string   `json:"onFailure,omitempty"`
}

// Duration is written like 1m30s.
type Duration time.Duration

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

// CodeFacts say what code is.
type CodeFacts struct {
	Language     string `json:"language,omitempty" doc:"Absent for one that Lodge does not know."`
	Entrypoint   string `json:"entrypoint,omitempty"`
	Dependencies string `json:"dependencies,omitempty" doc:"The file that calls for a build."`
	App          bool   `json:"app,omitempty" doc:"It is a web app, and has no handler."`
	Vendored     *bool  `json:"vendored,omitempty" doc:"Whether it brings its dependencies along, where that can be told."`
}

// CodeSpec describes a zip or one file, which is stored as it is.
type CodeSpec struct {
	CodeFacts
	SHA256   string `json:"sha256" pattern:"^[0-9a-f]{64}$" doc:"That of a part named code. Above 256 KiB, the part may be left out of a preview, or if it is stored."`
	Size     int64  `json:"size" minimum:"1"`
	Command  string `json:"command,omitempty" doc:"As deploys/prepare has answered."`
	ForBuild bool   `json:"forBuild,omitempty" doc:"As deploys/prepare has answered."`
}

// OriginSpec says where the code lies that a function is named after.
type OriginSpec struct {
	Path   string `json:"path" maxLength:"1024"`
	Beside string `json:"beside,omitempty" doc:"The function's earlier origin, if other code lies there."`
}

// PlaceSpec says where a project's file describes a function, for messages about it.
type PlaceSpec struct {
	Line       int    `json:"line"`
	Source     string `json:"source"`
	SourceLine int    `json:"sourceLine"`
}

// SecretRef is one value of a secret.
type SecretRef struct {
	Secret string `json:"secret"`
	Key    string `json:"key"`
}

// DeployRoute is a route of a [FunctionSpec].
type DeployRoute struct {
	Path    string          `json:"path,omitempty" doc:"A lone route without one stands for each that the function has."`
	Methods []string        `json:"methods,omitempty"`
	Host    string          `json:"host,omitempty"`
	CORS    *fissionv1.CORS `json:"cors,omitempty"`
	Mode    *string         `json:"mode,omitempty"`
	Line    int             `json:"line,omitempty" doc:"In a project's file."`
}

// DeploySchedule is a schedule of a [FunctionSpec].
type DeploySchedule struct {
	Cron   string  `json:"cron"`
	Method string  `json:"method,omitempty"`
	Path   string  `json:"path,omitempty"`
	Mode   *string `json:"mode,omitempty"`
}

// DeployEvent is news of a deploy. Clients skip the types that they do not know.
type DeployEvent struct {
	Type     string `json:"type" enum:"warning,applied,kept,securing,restored,building,waiting,loading,pathTaken,change,outcome"`
	Function string `json:"function,omitempty"`

	Kind     string         `json:"kind,omitempty" doc:"For applied, kept and change: the object's."`
	Name     string         `json:"name,omitempty"`
	Outcome  string         `json:"outcome,omitempty" enum:"created,configured,unchanged,deleted"`
	Manifest map[string]any `json:"manifest,omitempty" doc:"For change. It has the value of no variable that the request does not have."`

	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`

	Result *DeployOutcome `json:"result,omitempty" doc:"For outcome, of which each function has one at the end."`
}

// DeployOutcome is what has become of a function.
type DeployOutcome struct {
	State   string   `json:"state" enum:"live,incomplete,failed,not tried,left over,removed"`
	URLs    []string `json:"urls,omitempty"`
	Version string   `json:"version,omitempty"`
	Seconds float64  `json:"seconds,omitempty"`
	Serves  bool     `json:"serves,omitempty" doc:"It answers calls, be it with earlier code."`
	Unknown bool     `json:"unknown,omitempty" doc:"Whether it does could not be found out."`
}

// Intent is as much of a [FunctionSpec] as decides how its code is packed.
type Intent struct {
	Name        string    `json:"name"`
	Code        CodeFacts `json:"code"`
	Runtime     string    `json:"runtime,omitempty"`
	Environment string    `json:"environment,omitempty"`
	Command     *string   `json:"command,omitempty"`
}

// Intents are those of one deploy.
type Intents struct {
	Functions []Intent `json:"functions" maxItems:"500"`
	Project   bool     `json:"project,omitempty"`
}

// Standing answers an [Intent].
type Standing struct {
	Command   string   `json:"command,omitempty" doc:"What the code will be started with."`
	ForBuild  bool     `json:"forBuild,omitempty" doc:"It will be built, so leave out what the build installs."`
	Origin    string   `json:"origin,omitempty" doc:"Where the code lay that the function was named after."`
	Stored    []string `json:"stored,omitempty" doc:"The SHA-256 of code that need not be sent again."`
	Code      string   `json:"code,omitempty" doc:"The SHA-256 of what the function was last given."`
	Version   string   `json:"version,omitempty"`
	Deploying bool     `json:"deploying,omitempty" doc:"A deploy is changing the function, or putting it back."`
}

// Standings has one for each intent, in their order.
type Standings struct {
	Functions []Standing `json:"functions" nullable:"false"`
}

// PrepareDeploy asks how to pack the code of some functions.
type PrepareDeploy struct {
	Returns[Standings]
	InTenant
	Body Intents
}

// Op implements [Request].
func (PrepareDeploy) Op() Op {
	return Op{
		ID: "prepareDeploy", Method: http.MethodPost, Path: tenantPath + "/deploys/prepare", Needs: Deploy,
		Topic: "Deploy", Summary: "Ask how to pack the code of some functions", ChangesNothing: true, MaxBodyBytes: 256 << 10,
	}
}

// MediaForm is that of a request with several parts.
const MediaForm = "multipart/form-data"

// RunDeploy deploys a function or a project, and tells how that goes. To close the connection puts things back.
type RunDeploy struct {
	Returns[Stream[DeployEvent]]
	InTenant
	Upload
}

// Op implements [Request].
func (RunDeploy) Op() Op {
	return Op{
		ID: "runDeploy", Method: http.MethodPost, Path: tenantPath + "/deploys", Needs: Deploy,
		Topic: "Deploy", Summary: "Deploy a function or a project, and tell how that goes", MaxBodyBytes: MaxCodeBytes + MaxSpecBytes, Media: MediaForm,
	}
}

// PreviewDeploy tells what a [RunDeploy] would change.
type PreviewDeploy struct {
	Returns[Stream[DeployEvent]]
	InTenant
	Upload
}

// Op implements [Request].
func (PreviewDeploy) Op() Op {
	return Op{
		ID: "previewDeploy", Method: http.MethodPost, Path: tenantPath + "/deploys/preview", Needs: Deploy, ChangesNothing: true,
		Topic: "Deploy", Summary: "Tell what a deploy would change", MaxBodyBytes: MaxCodeBytes + MaxSpecBytes, Media: MediaForm,
	}
}
