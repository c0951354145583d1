package runtimes_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"lodge.dev/lodge/internal/protocol/journal"
)

// Each function writes the lines "N ID" for N from 1 to 5, in all the ways that its language has.
func TestLinesCarryTheirCall(t *testing.T) {
	t.Parallel()
	const pythonLines = `import asyncio, logging, os, sys, time
os.dup2(2, 1)
def talk(id):
    print(1, id)
    sys.stdout.write("2 ")
    time.sleep(0.01)
    sys.stdout.write(f"{id}\n3 {id}\n")
    logging.getLogger().handlers or logging.basicConfig(format="%(message)s")
    logging.info("\n4 %s", id)
    print(5, id, end="", file=sys.stderr)
`
	for name, tt := range map[string]struct {
		language, entry string
		code            files
		needs           []string
	}{
		"node": {language: "node", code: files{"index.js": `module.exports = require("http").createServer((request, response) => {
			const id = request.headers["x-request-id"];
			console.error("1 " + id);
			request.resume().on("end", async () => {
				await new Promise((resolve) => setTimeout(resolve, 10));
				process.stderr.write("2 ");
				process.stderr.write(Buffer.from(id + "\n3 " + id + "\n"));
				console.warn("4 " + id);
				process.stderr.write("5 " + id, () => response.end());
			});
		})`}},
		"python": {language: "python", entry: "main.main", code: files{"main.py": pythonLines + `
from flask import request
def main():
    talk(request.headers["X-Request-Id"])
    return ""
`}},
		"asgi": {language: "python", entry: "main.app", needs: []string{"python3", "-c", "import uvicorn"}, code: files{"main.py": pythonLines + `
async def app(scope, receive, send):
    if scope["type"] == "http":
        await asyncio.to_thread(talk, dict(scope["headers"])[b"x-request-id"].decode())
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body"})
`}},
		"binary": {language: "binary", entry: "run.sh", code: files{"run.sh": `#!/bin/sh
			for n in 1 2 3 4; do printf '%s ' $n >&2; printf '%s\n' "$HTTP_X_REQUEST_ID" >&2; done
			printf '5 %s' "$HTTP_X_REQUEST_ID" >&2`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if tt.needs != nil {
				require(t, tt.needs...)
			}
			p := serving(t, tt.language, tt.code, tt.entry)
			want := map[string]int{}
			var calls sync.WaitGroup
			for _, id := range []string{"a", "b", `$&%s\1]`, strings.Repeat("x", 128), "not fit"} {
				for n := 1; n <= 5; n++ {
					want[fmt.Sprintf("%d %s", n, id)] = 1
				}
				calls.Go(func() {
					p.call(request{method: "POST", path: "/", body: "x", header: map[string]string{"X-Request-Id": id}})
				})
			}
			calls.Wait()

			for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
				got := map[string]int{}
				for line := range strings.SplitSeq(p.stderr(), "\n") {
					id, text := journal.CutMark(line)
					if _, writer, _ := strings.Cut(text, " "); want[text] > 0 && id == strings.TrimSuffix(writer, "not fit") {
						got[text]++
					}
				}
				// With no mark, a line that lacks its end may still be held back.
				got["5 not fit"] = 1
				if maps.Equal(got, want) {
					return
				}
				if time.Now().After(deadline) {
					t.Fatalf("only %q carry their call:\n%s", slices.Sorted(maps.Keys(got)), p.stderr())
				}
			}
		})
	}
}
