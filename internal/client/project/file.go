package project

import "time"

// These types are the format of lodge.yaml. The decoder and the JSON Schema both read their tags:
// "key" names a field and may add "required", or "short" for the field that a bare value stands for.

type file struct {
	position
	Name      value[string]       `key:"name,required" doc:"The project's name. It marks what the project has deployed."`
	Tenant    value[string]       `key:"tenant" doc:"The tenant to deploy to. The default is that of -n, or of the kubeconfig."`
	Defaults  function            `key:"defaults" doc:"What each function has unless it says otherwise."`
	Functions map[string]function `key:"functions,required" doc:"The functions by name, in the order in which they are deployed."`
	Stages    map[string]stage    `key:"stages" doc:"Variants of the project, chosen with --stage."`
}

type stage struct {
	position
	Tenant     value[string]       `key:"tenant" doc:"A tenant of the stage's own, in which names and paths stay as they are written."`
	NameSuffix value[string]       `key:"nameSuffix" doc:"Ends each function's name. The default is -STAGE, or nothing if the stage has a tenant."`
	PathPrefix value[string]       `key:"pathPrefix" doc:"Starts each route's path. The default is /STAGE, or nothing if the stage has a tenant."`
	Defaults   function            `key:"defaults" doc:"Overrides for every function."`
	Functions  map[string]function `key:"functions" doc:"Overrides for single functions."`
}

type function struct {
	position
	Source      value[string] `key:"source" doc:"A folder, file or zip in the project. The default is the project's folder."`
	Runtime     value[string] `key:"runtime" doc:"The language, where the files do not tell."`
	Entry       value[string] `key:"entry" doc:"The handler or app, in the runtime's notation, like file.function."`
	Command     value[string] `key:"command" doc:"A shell command that starts a program which listens on $PORT."`
	Environment value[string] `key:"environment" doc:"An existing Environment to run in, in place of the install's for the language."`
	Gitignore   value[bool]   `key:"gitignore" doc:"Whether to leave out what .gitignore lists. The default is true."`
	Skip        value[bool]   `key:"skip" doc:"Whether to treat the function as if the file did not have it."`

	Routes    []route    `key:"routes" doc:"Where the function is served. Without any it is private."`
	CORS      cors       `key:"cors" doc:"CORS for each route that has none of its own."`
	Schedules []schedule `key:"schedules" doc:"When the function is called."`

	Variables            map[string]variable `key:"variables" doc:"Environment variables. A value is text, exactly as it is written."`
	VariableFiles        []value[string]     `key:"variableFiles" doc:"Dotenv files in the project. They are not packed with the code."`
	VariablesFromSecrets []value[string]     `key:"variablesFromSecrets" doc:"Secrets each of whose keys becomes a variable."`
	Secrets              []value[string]     `key:"secrets" doc:"Secrets that the function reads as files, under /secrets."`
	ConfigMaps           []value[string]     `key:"configMaps" doc:"ConfigMaps that the function reads as files, under /configs."`

	Memory      value[string]        `key:"memory" doc:"The memory of each pod, like 512Mi."`
	CallTimeout value[time.Duration] `key:"callTimeout" doc:"The longest that a call may take, like 30s or 5m."`
	CallsPerPod value[int]           `key:"callsPerPod" doc:"How many calls one pod takes at once."`
	Streaming   value[bool]          `key:"streaming" doc:"Whether an answer may go on for as long as data flows."`

	Attempts  value[int]           `key:"attempts" doc:"How often an asynchronous call is tried, from 1 to 100. The default is 3."`
	MaxAge    value[time.Duration] `key:"maxAge" doc:"For how long an asynchronous call is tried, up to 168h. The default is 6h."`
	OnSuccess value[string]        `key:"onSuccess" doc:"Is told of an asynchronous call that has succeeded: FUNCTION, topic/NAME, or a broker's topic like kafka/NAME."`
	OnFailure value[string]        `key:"onFailure" doc:"Is told of an asynchronous call that has failed for good. It is written like onSuccess."`
}

type route struct {
	position
	Path    value[string]   `key:"path,required,short" doc:"A path like /items/{id}, or /api/* for all below."`
	Methods []value[string] `key:"methods" doc:"The default is all usual ones."`
	Host    value[string]   `key:"host" doc:"One of the tenant's hosts. The default is all of them."`
	CORS    cors            `key:"cors" doc:"Which other sites' pages may call the route."`
	Mode    value[string]   `key:"mode" doc:"async stores each call and answers 202; sync refuses to. The default lets the caller choose."`
}

type cors struct {
	position
	Origins       []value[string]      `key:"origins,required" doc:"Like https://shop.example, or * for any. An empty list turns CORS off."`
	Methods       []value[string]      `key:"methods" doc:"The default is the route's."`
	Headers       []value[string]      `key:"headers" doc:"The request headers that a page may send."`
	ExposeHeaders []value[string]      `key:"exposeHeaders" doc:"The response headers that a page may read."`
	Credentials   value[bool]          `key:"credentials" doc:"Whether a page may send cookies."`
	MaxAge        value[time.Duration] `key:"maxAge" doc:"How long a browser may remember the answer to a preflight."`
}

type schedule struct {
	position
	Cron   value[string] `key:"cron,required,short" doc:"Five fields, or a descriptor like @hourly. It is in UTC unless it starts with CRON_TZ=ZONE."`
	Method value[string] `key:"method" doc:"The default is POST."`
	Path   value[string] `key:"path" doc:"The default is /."`
	Mode   value[string] `key:"mode" doc:"async stores each call, so that it is retried and never skipped. The default is sync."`
}

type variable struct {
	position
	Value  value[verbatim] `key:"value,short" doc:"The text."`
	Secret value[string]   `key:"secret" doc:"The Secret that has the value."`
	Key    value[string]   `key:"key" doc:"The key in that Secret. The default is the variable's name."`
}

// verbatim is text in which even "null", or nothing at all, means just that.
type verbatim string

// position is the line on which something starts, and 0 for what the file leaves out.
type position struct{ line int }

func (p position) given() bool     { return p.line > 0 }
func (p position) start() int      { return p.line }
func (p *position) place(line int) { p.line = line }

// value is a scalar with its line.
type value[T any] struct {
	position
	is T
}

func (v *value[T]) target() any { return &v.is }

// or returns the value if it is given.
func (v value[T]) or(otherwise T) T {
	if v.given() {
		return v.is
	}
	return otherwise
}

func (v value[T]) ifGiven() *T {
	if v.given() {
		return &v.is
	}
	return nil
}

// scalar is any [value].
type scalar interface{ target() any }

func texts(values []value[string]) []string {
	var all []string
	for _, v := range values {
		all = append(all, v.is)
	}
	return all
}
