package framework

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"lodge.dev/lodge/internal/protocol/journal"
)

// AwaitLines reads a tenant's stored logs, as the operator, until done is true of the texts of the first page.
func (c *Cluster) AwaitLines(t testing.TB, tenant string, query journal.Query, done func(texts []string) bool) []journal.Entry {
	t.Helper()
	query.Limit = journal.MaxPageLines
	request := Request{Internal: true, Path: "/v1/namespaces/" + tenant + journal.ReadPath + "?" + query.Values().Encode()}
	var page journal.Page
	c.AwaitResponse(t, request, func(got Response) error {
		page = journal.Page{}
		if got.Status != http.StatusOK || json.Unmarshal([]byte(got.Body), &page) != nil {
			return fmt.Errorf("got %s", got)
		}
		var texts []string
		for _, line := range page.Lines {
			texts = append(texts, line.Text)
		}
		if !done(texts) {
			return fmt.Errorf("the lines are %.80q", texts)
		}
		return nil
	})
	return page.Lines
}
