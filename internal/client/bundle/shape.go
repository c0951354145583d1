package bundle

import (
	"regexp"

	"lodge.dev/lodge/internal/model/runtimes"
)

var (
	nodeApp       = regexp.MustCompile(`(?m)^(?:const|let|var) +(\w+) *= *(?:express|[fF]astify|new +(?:Hono|Koa)|require\(.(?:express|fastify).\))\(`)
	nodeExport    = regexp.MustCompile(`\bexports\b[ =]*(\w*)|\bexport +(?:default +)?(\w*)`)
	pythonApp     = regexp.MustCompile(`(?m)^\w+ *= *(?:\w+\.)?(?:Flask|FastAPI|get_[aw]sgi_application)\(`)
	pythonHandler = regexp.MustCompile(`\bdef +main\b|\bmain *=|\bimport\b.*(?:\bmain\b|\*)`)
)

// PlainlyAnApp reports whether the entry point is a web app that offers no handler. In doubt it is not,
// since a handler may well have an app inside.
func (s *Source) PlainlyAnApp() bool {
	script := s.file
	if s.main != "" {
		script, _ = readText(s.tree, s.main, s.Language) // what is wrong with it is for Pack to report
	}
	switch {
	case s.options.Entrypoint != "":
		return false
	case s.Language == runtimes.Python:
		return pythonApp.Match(script) && !pythonHandler.Match(script)
	}
	app := nodeApp.FindSubmatch(script)
	if app == nil || s.Language != runtimes.Node {
		return false
	}
	for _, export := range nodeExport.FindAllSubmatch(script, -1) {
		if string(export[1])+string(export[2]) != string(app[1]) {
			return false
		}
	}
	return true
}
