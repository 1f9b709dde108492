"""What differs most among browsers: keys, focus and history. Playwright drives only its own build of Firefox."""

import os
import shutil

import pytest
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.support.wait import WebDriverWait

ROOT = "(document.querySelector('cala-search')?.shadowRoot ?? document)"
HITS = f"[...{ROOT}.querySelectorAll('.results:not([aria-busy]) [data-hit]')].map((hit) => hit.textContent)"
IS_OPEN = f"Boolean({ROOT}.querySelector('dialog')?.open)"


@pytest.fixture(scope="module")
def firefox():
    program, driver = shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and driver):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("It needs `firefox` and `geckodriver`.")
    options = FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    with Firefox(options, FirefoxService(driver)) as browser:
        yield browser


def press(firefox, *keys):
    ActionChains(firefox).send_keys(*keys).perform()


def press_ctrl_k(firefox):
    ActionChains(firefox).key_down(Keys.CONTROL).send_keys("k").key_up(Keys.CONTROL).perform()


def expect(firefox, expression, value):
    wait = WebDriverWait(firefox, 20, poll_frequency=0.05)
    wait.until(lambda _: firefox.execute_script(f"return {expression}") == value, f"{expression} is not {value!r}")


def test_typing_at_once_in_the_dialog_then_enter_opens_the_best_hit(firefox, origins):
    firefox.get(origins[0])
    press_ctrl_k(firefox)
    press(firefox, "sloox", Keys.BACKSPACE, "p", Keys.ENTER)
    expect(firefox, "location.pathname", "/boats/sloop")


def test_typing_goes_on_after_an_arrow_key_and_back_or_escape_closes_the_dialog(firefox, origins):
    firefox.get(f"{origins[0]}/here")
    press_ctrl_k(firefox)
    press(firefox, "lost")
    expect(firefox, HITS, ["Lost property"])
    press(firefox, Keys.DOWN)
    expect(firefox, f"{ROOT}.activeElement.textContent", "Lost property")
    press(firefox, " u")
    expect(firefox, f"{ROOT}.activeElement.value", "lost u")
    for close in (lambda: firefox.execute_script("history.back()"), lambda: press(firefox, Keys.ESCAPE)):
        expect(firefox, IS_OPEN, True)
        close()
        expect(firefox, f"[{IS_OPEN}, location.pathname, history.state]", [False, "/here", None])
        press_ctrl_k(firefox)


def test_back_on_the_search_page_returns_to_the_earlier_search(firefox, server):
    firefox.get(server)
    for boat in ("Yawl", "Sloop"):
        press_ctrl_k(firefox)
        press(firefox, boat, Keys.ENTER)
        expect(firefox, HITS, [boat])
    firefox.execute_script("history.back()")
    expect(firefox, HITS, ["Yawl"])
