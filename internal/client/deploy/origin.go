package deploy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/client/bundle"
)

// annotationOrigin on a Function is the [Origin.Path] of the code that it was named after.
const annotationOrigin = "lodge.dev/deployed-from"

// Origin says where code lies. Two files can give the same name, and one must not replace the other unasked.
type Origin struct {
	// Path is the last few elements of the code's path, none from outside its checkout.
	Path string
	// Beside reports whether an earlier Path leads to other code in the same tree.
	Beside func(earlier string) bool
}

// checkOrigin is for a function whose name is made of its code's.
func (d *deployment) checkOrigin() error {
	earlier := d.fn.Annotations[annotationOrigin]
	if earlier == "" || d.Origin.Beside == nil || !d.Origin.Beside(earlier) {
		return nil
	}
	// A name of the user's own choosing, in two folders, is most likely two copies of one function.
	if !slices.Contains(strings.Fields("index main handler app server route function src dist build"), d.Name) {
		d.report(Warning{fmt.Sprintf("this replaces what was deployed from %s", earlier)})
		return nil
	}
	return advice.GiveName.Errorf("function %q was deployed from %s, which %s would replace; its own name could be %q",
		d.Name, earlier, d.Origin.Path, bundle.Label(path.Base(path.Dir(d.Origin.Path))))
}
