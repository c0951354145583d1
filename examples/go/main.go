// Command hello is a small web server.
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
)

func main() {
	http.HandleFunc("GET /{$}", index)
	http.HandleFunc("GET /hello/{name}", hello)
	http.HandleFunc("POST /echo", echo)

	address := ":" + cmp.Or(os.Getenv("PORT"), "8080")
	log.Print("listening on ", address)
	log.Fatal(http.ListenAndServe(address, nil))
}

func index(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintln(w, "Hello from Go. Try /hello/world")
}

func hello(w http.ResponseWriter, r *http.Request) {
	scheme := cmp.Or(r.Header.Get("X-Forwarded-Proto"), "http")
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]string{
		"hello":    r.PathValue("name"),
		"url":      scheme + "://" + r.Host + r.RequestURI,
		"greeting": os.Getenv("GREETING"),
	})
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 10<<20))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = w.Write(body)
}
