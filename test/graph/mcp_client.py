"""Calls tools through the official Python SDK: a JSON line of [tool, arguments] in, its reply out.

Run it with scripts/mcp-python, giving the server's URL and a token.
"""

import asyncio
import json
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def main(url: str, token: str) -> None:
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False)
    async with http, Client(streamable_http_client(url, http_client=http)) as client:
        print(json.dumps([tool.name for tool in (await client.list_tools()).tools]), flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            result = await client.call_tool(*json.loads(line))
            print(json.dumps(result.structured_content), flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
