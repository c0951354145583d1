import os

from fastapi import FastAPI, Request, Response, WebSocket
from fastapi.responses import PlainTextResponse

app = FastAPI(title="Hello")


@app.get("/", response_class=PlainTextResponse)
def index() -> str:
    return "Hello from FastAPI. Try /hello/world or /docs\n"


@app.get("/hello/{name}")
def hello(name: str, request: Request) -> dict[str, str]:
    return {
        "hello": name,
        "url": str(request.url),
        "greeting": os.environ.get("GREETING", ""),
    }


@app.post("/echo")
async def echo(request: Request) -> Response:
    return Response(await request.body(), media_type="application/octet-stream")


@app.websocket("/chat")
async def chat(websocket: WebSocket) -> None:
    await websocket.accept()
    async for message in websocket.iter_text():
        await websocket.send_text(f"You said: {message}")
