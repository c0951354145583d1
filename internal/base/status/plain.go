package status

import (
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/record"

	"lodge.dev/lodge/internal/base/text"
)

// maxMessageBytes is the API server's bound on a condition's message.
const maxMessageBytes = 32768

// plain makes a message harmless to kubectl and other readers, which print what a tenant's code said as it is.
func plain(message string) string {
	if !strings.ContainsFunc(message, text.Steers) {
		return message
	}
	spelled := text.Spell(message)
	return strings.ToValidUTF8(spelled[:min(len(spelled), max(len(message), maxMessageBytes))], "")
}

// makePlain applies [plain] to all text in a status, so that no new field can be forgotten.
func makePlain(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		if value.CanSet() && strings.ContainsFunc(value.String(), text.Steers) {
			value.SetString(plain(value.String()))
		}
	case reflect.Pointer:
		makePlain(value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			makePlain(value.Index(i))
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() {
				makePlain(field)
			}
		}
	default:
	}
}

// plainEvents applies [plain] to every Event.
type plainEvents struct{ to record.EventRecorder }

func (e plainEvents) Event(obj runtime.Object, kind, reason, message string) {
	e.to.Event(obj, kind, reason, plain(message))
}

func (e plainEvents) Eventf(obj runtime.Object, kind, reason, format string, args ...any) {
	e.Event(obj, kind, reason, fmt.Sprintf(format, args...))
}

func (e plainEvents) AnnotatedEventf(obj runtime.Object, annotations map[string]string, kind, reason, format string, args ...any) {
	e.to.AnnotatedEventf(obj, annotations, kind, reason, "%s", plain(fmt.Sprintf(format, args...)))
}
