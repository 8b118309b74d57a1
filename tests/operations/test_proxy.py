from tests.support.flows import ask, chain, end, start


def test_nginx_carries_pages_turns_and_sockets_and_outlives_a_process(new_server, nginx):
    first = new_server(LITEBOT_PUBLIC_URL=nginx.url, LITEBOT_TRUSTED_PROXIES="127.0.0.1").start()
    bot = first.create_bot(chain(start(), ask("Name?", "name"), end("Hello, {{name}}")))
    with first.peer() as second, nginx.in_front_of(first, second):
        with first.socket(bot, url=nginx.url) as chat:
            assert chat.say("Hi") == ["Name?"]
        second.kill()

        assert {first.admin.get(f"{nginx.url}/admin/").status_code for _ in range(2)} == {200}
        body = {"sessionId": chat.session_id, "message": "Ada"}
        assert (
            first.editor.post(f"{nginx.url}/api/chat", json=body).json()["data"]["response"] == "Hello, Ada"
        )
