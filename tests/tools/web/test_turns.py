import asyncio
from concurrent.futures import ThreadPoolExecutor

from hitstop.tools.web.socket.turns import Turns


def test_other_work_waits_for_one_subscription_however_many_there_are():
    async def count_turns_in_each_pass():
        turns, served = Turns(), []

        async def subscription():
            await turns.wait(has_more=False)
            served.append(True)

        tasks = [asyncio.create_task(subscription()) for _ in range(100)]
        await asyncio.sleep(0)
        tasks[50].cancel()
        turns.announce()
        counts = []
        for _ in range(200):
            await asyncio.sleep(0)
            counts.append(len(served))
            served.clear()
        return counts

    # Playwright keeps an event loop running in the main thread.
    with ThreadPoolExecutor() as thread:
        counts = thread.submit(asyncio.run, count_turns_in_each_pass()).result()
    assert (max(counts), sum(counts)) == (1, 99)
