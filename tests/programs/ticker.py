"""Tickers on python-can, as ticker.h describes them. Usage: ticker.py WAY"""
import asyncio
import itertools
import random
import sys
import time

import can

bus = can.Bus(interface="socketcan", channel="can0")


def frame(identifier, *data):
    return can.Message(arbitration_id=identifier, data=data, is_extended_id=False)


def answer(message):
    if message.arbitration_id == 0x200:
        assert abs(message.timestamp - time.time()) < 1e-6
        bus.send(frame(0x201, *message.data))


def notifier():
    can.Notifier(bus, [answer])
    for count in itertools.count(1):
        time.sleep(0.1)
        bus.send(frame(0x100, count % 256))


def send_periodic():
    time.sleep(0.1)
    bus.send_periodic([frame(0x100, count) for count in range(1, 100)], 0.1)
    for message in bus:
        answer(message)


async def in_asyncio():
    loop = asyncio.get_running_loop()
    can.Notifier(bus, [answer], loop=loop)
    start = loop.time()
    for count in itertools.count(1):
        await asyncio.sleep(start + count / 10 - loop.time())
        bus.send(frame(0x100, count))


def by_chance():
    while True:
        time.sleep(random.random() / 10)
        bus.send(frame(0x100, random.randrange(256), hash("text") % 256))


{"notifier": notifier, "send_periodic": send_periodic, "by_chance": by_chance,
 "asyncio": lambda: asyncio.run(in_asyncio())}[sys.argv[1]]()
