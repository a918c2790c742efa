from tests.views.tui.driving import league_replay, replaying, using


async def test_without_docker_it_says_why_and_what_to_do(tmp_path):
    async with using(replaying(tmp_path, league_replay())) as user:
        await user.press("7")
        await user.sees("Docker is not", "The embedded engine plays without it")


async def test_a_server_is_added_restarted_and_removed(tmp_path, standin):
    async with using(replaying(tmp_path, league_replay())) as user:
        await user.press("7")
        await user.sees("There is no server")
        await user.press("a")
        await user.enters(standin.image)
        await user.sees("running", "free", "127.0.0.1:")
        [server] = standin.servers()
        standin.api.kill(server["Id"])
        await user.sees("exited")
        await user.press("r")
        await user.sees("running", without="Restarting")
        await user.press("d", "n")
        assert standin.servers()
        await user.press("d", "y")
        await user.sees("There is no server")
