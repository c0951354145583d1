import os


def main() -> str:
    return f"{os.environ['SHOP_NAME']} is open\n"
