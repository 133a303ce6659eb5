import pytest

from harken import HarkenError
from harken.boards.board import load_board, shipped_boards


def test_the_shipped_boards_are_valid_and_all_in_the_help(cli):
    text = "".join(cli("build", "--help").stdout.split())
    assert len(shipped_boards()) == 5
    for name in shipped_boards():
        assert load_board(name.upper()).name == name
        assert name in text


def test_a_file_outside_the_package_changes_a_shipped_board(tmp_path):
    path = tmp_path / "Pico W.TOML"
    path.write_bytes(b'\xef\xbb\xbfbase = "pico"\r\nled = ""\r\nmicrophone.data = "GP13"\r\n')
    board = load_board(str(path))
    assert (board.name, board.led, board.gain_db) == ("Pico W", "", 24)
    assert (board.microphone.clock, board.microphone.data) == ("GP10", "GP13")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('led = "GP30"', "'GP30' is not a pin of the rp2040: GP0 to GP29"),
        ('led = "GP12"', "GP12 is used for two things"),
        ('microphone.select = "GP20"', "the pin after its clock"),
        ('uart.tx = "GP20"', "tx must be one of GP0, GP12"),
        ("microphone.gain_db = 60", "from 0 to 48 dB"),
        ('bootloader = "arduino"', "bootloader must be one of rp2040"),
        ('chip = "esp32"', "chip must be one of"),
        ('lde = "GP3"', "unknown field `lde`"),
        ("led = ", "Invalid value"),
    ],
)
def test_a_mistake_is_named_with_its_file(tmp_path, text, complaint):
    path = tmp_path / "mine.toml"
    path.write_text(f'base = "pico"\n{text}\n')
    with pytest.raises(HarkenError, match=f"mine.toml does not describe a board.*{complaint}"):
        load_board(str(path))


def test_an_unknown_board_lists_the_known():
    with pytest.raises(HarkenError, match=r"no board 'uno'.*pico"):
        load_board("uno")
    with pytest.raises(HarkenError, match="on pico, the gain must be from 0 to 48"):
        load_board("pico", gain_db=-1)
