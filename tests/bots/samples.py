from tests.support.flows import chain, draw, end, flow_bot, start


def saying(text):
    return chain(start(), end(text))


HELLO = saying("Hello")
BROKEN = draw("go -> stop", "go -> nowhere", go=start(), stop=end())
SHOP = flow_bot(HELLO, id="shop", name="Shop")


def codes(issues):
    return {issue["code"] for issue in issues}


def versions_of(bot):
    return bot["version"], bot["liveVersion"]
