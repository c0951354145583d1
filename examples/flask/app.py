import os

from flask import Flask, Response, request, url_for

app = Flask(__name__)


@app.get("/")
def index() -> str:
    return f"Hello from Flask. Try {url_for('hello', name='world', _external=True)}\n"


@app.get("/hello/<name>")
def hello(name: str) -> dict[str, str]:
    return {
        "hello": name,
        "url": request.url,
        "greeting": os.environ.get("GREETING", ""),
    }


@app.post("/echo")
def echo() -> Response:
    return Response(request.get_data(), mimetype="application/octet-stream")


if __name__ == "__main__":
    app.run()
