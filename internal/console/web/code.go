package web

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"lodge.dev/lodge/internal/protocol/manage"
)

func showNewFunction(v *visit) page {
	return page{"new-function", "New function", fields{
		"Starters": loadAll(v, &manage.ListStarters{InTenant: v.tenant()}), "MaxBytes": int64(manage.MaxCodeBytes),
	}}
}

// newName is the name in the form, unless a deploy under it would replace another function.
func newName(v *visit) (string, error) {
	name := v.field("name")
	if name == "" {
		return "", invalid("give the function a name")
	}
	// A first deploy that fails may leave its function behind, and the form that tries again may replace that.
	if v.field("begun") == name {
		return name, nil
	}
	switch _, err := call(v, manage.GetFunction{InFunction: v.functionNamed(name)}); {
	case err == nil:
		return "", conflict("you have a function called %s already; choose another name, or replace its code on its own page", name)
	case !hasStatus(err, http.StatusNotFound):
		return "", err
	}
	v.form.Set("begun", name)
	return name, nil
}

func deployStarter(v *visit) (outcome, error) {
	name, err := newName(v)
	if err != nil {
		return outcome{}, err
	}
	starters, err := manage.All(v.r.Context(), v.api, &manage.ListStarters{InTenant: v.tenant()})
	if err != nil {
		return outcome{}, err
	}
	i := slices.IndexFunc(starters, func(s manage.Starter) bool { return s.Name == v.field("starter") })
	if i < 0 {
		return outcome{}, invalid("choose a starter")
	}
	code := sourceCode(starters[i].Source)
	code.Runtime = starters[i].Runtime
	return deploy(v, name, code)
}

func deployNewUpload(v *visit) (outcome, error) {
	name, err := newName(v)
	if err != nil {
		return outcome{}, err
	}
	return uploadAs(v, name)
}

func deployUpload(v *visit) (outcome, error) { return uploadAs(v, v.Function.Name) }

func uploadAs(v *visit, name string) (outcome, error) {
	if v.upload == nil || v.upload.FileName() == "" {
		return outcome{}, invalid("choose a zip, or one file of code")
	}
	code := manage.DeployCode{
		Upload: manage.Upload{Content: v.upload}, Runtime: v.field("runtime"), Entrypoint: v.field("entrypoint"), Command: v.field("command"),
	}
	if filename := v.upload.FileName(); !strings.EqualFold(path.Ext(filename), ".zip") {
		code.Filename = filename
	}
	return deploy(v, name, code)
}

func showCode(v *visit) page {
	return page{"code", "Code", fields{"Source": load(v, manage.GetSource{InFunction: v.function()}), "MaxBytes": int64(manage.MaxCodeBytes)}}
}

func deployEdit(v *visit) (outcome, error) {
	current, err := call(v, manage.GetSource{InFunction: v.function()})
	if err != nil {
		return outcome{}, err
	}
	if digest(current.Text) != v.field("base") {
		return outcome{}, conflict("the code has been changed since you opened it; deploy again to replace that change with your text")
	}
	out, err := deploy(v, v.Function.Name, sourceCode(manage.Source{Filename: current.Filename, Text: v.text("text")}))
	return out.then(v.Path()), err
}

func sourceCode(source manage.Source) manage.DeployCode {
	return manage.DeployCode{Filename: source.Filename, Upload: manage.Upload{Content: strings.NewReader(source.Text)}}
}

func deploy(v *visit, name string, code manage.DeployCode) (outcome, error) {
	code.InFunction = v.functionNamed(name)
	live, err := call(v, code)
	message := "Deployed " + name + " in " + seconds(live.Seconds) + ". It is live."
	return outcome{notice: notice{Message: message, Warnings: live.Warnings}, next: v.FunctionPath(name)}, err
}

func downloadCode(v *visit) { v.download(manage.DownloadCode{InFunction: v.function()}) }
