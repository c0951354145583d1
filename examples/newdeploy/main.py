from flask import request


def main() -> dict[str, int]:
    return {"words": len(request.get_data(as_text=True).split())}
