"""Prints the Authorization header that Oracle's SDK gives each request on standard input. It sends nothing."""

import importlib
import json
import sys


def main() -> None:
    # The SDK has no type hints, and is installed only for this check.
    oci = importlib.import_module("oci")
    requests = importlib.import_module("oci._vendor.requests")
    given = json.load(sys.stdin)
    signer = oci.signer.Signer(*given["ids"], None, private_key_content=given["key"])
    for sent in given["requests"]:
        request = requests.Request(sent["method"], sent["url"], {"date": sent["date"]}, data=sent["body"].encode())
        print(signer(request.prepare()).headers["authorization"])


main()
