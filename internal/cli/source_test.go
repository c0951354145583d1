package cli

import (
	"slices"
	"testing"
)

func TestOnlyVariableFilesInsideTheFolderAreLeftOut(t *testing.T) {
	got := inside("./shop/", []string{"shop/prod.env", "./shop/../shop/conf/a.env", "prod.env", "shopping/b.env"})
	if want := []string{"prod.env", "conf/a.env"}; !slices.Equal(got, want) {
		t.Errorf("inside() = %q, want %q", got, want)
	}
}
