"""Searches and calls through mcpack with the official Python SDK.

usage: client.py MCPACK_PROGRAM MCPACK_URL
"""
import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client


async def search_and_call(server, mode):
    async with Client(server, mode=mode) as client:
        assert "search_tools" in [tool.name for tool in (await client.list_tools()).tools]
        found = await client.call_tool("search_tools", {"query": "sum of two numbers"})
        name = json.loads(found.content[0].text)["tools"][0]["name"]
        result = await client.call_tool("call_tool", {"name": name, "arguments": {"a": 19, "b": 23}})
        print(f"{client.protocol_version} {name}: {result.content[0].text}")


async def main(program, url):
    for mode in ("legacy", "auto"):
        await search_and_call(stdio_client(StdioServerParameters(command=program, env=dict(os.environ))), mode)
        await search_and_call(url, mode)


asyncio.run(main(*sys.argv[1:]))
