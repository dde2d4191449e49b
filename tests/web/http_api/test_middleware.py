import asyncio

import httpx
from starlette.responses import Response

from gapdb.services.access.tokens import create_token
from gapdb.store.database import Database
from gapdb.web.http_api.middleware import MAX_CONCURRENT_REQUESTS, AccessMiddleware


def test_excess_requests_get_429_while_the_others_are_in_progress():
    async def send_requests(database):
        released = asyncio.Event()

        async def respond_when_released(scope, receive, send):
            await released.wait()
            await Response()(scope, receive, send)

        transport = httpx.ASGITransport(AccessMiddleware(respond_when_released, database))
        headers = {"Authorization": f"Bearer {create_token(database, 'tests', read_only=True)}"}
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1", headers=headers) as client:
            tasks = [asyncio.create_task(client.get("/api/v1/quizzes")) for _ in range(MAX_CONCURRENT_REQUESTS + 1)]
            [refused], _ = await asyncio.wait(tasks, timeout=60, return_when=asyncio.FIRST_COMPLETED)
            released.set()
            responses = [*await asyncio.gather(*tasks), await client.get("/api/v1/quizzes")]
        return refused.result(), [response.status_code for response in responses]

    with Database() as database:
        refused, statuses = asyncio.run(send_requests(database))
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    assert statuses.count(200) == MAX_CONCURRENT_REQUESTS + 1
