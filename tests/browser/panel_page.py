"""The panel's page, as a user works it."""
from running import wait_until

LAPTOP, PHONE = 1400, 390


class Page:
    def __init__(self, browser, panel, width=LAPTOP):
        self.browser = browser
        browser.get("about:blank")
        browser.get_log("browser")
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})
        browser.get(panel.url)
        self.wait_for_text("#link", "Live")

    def ask(self, expression, *arguments):
        return self.browser.execute_script("return " + expression, *arguments)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return self.ask("[...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
                        selector)

    def wait_until(self, holds):
        wait_until(holds, lambda: self.find("body").text)

    def wait_for_text(self, selector, text):
        self.wait_until(lambda: text in self.texts(selector))

    def wait_for_words(self, selector, words):
        self.wait_until(lambda: words in " ".join(self.texts(selector)).replace("\u00a0", " "))

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def in_diagram(self, kind, name):
        return self.ask("[...document.querySelectorAll('g.' + arguments[0])]"
                        ".find(group => group.dataset[arguments[0]] === arguments[1])", kind, name)

    def parts_that_are(self, state):
        return set(self.ask("[...document.querySelectorAll('g.part.' + arguments[0])]"
                            ".map(group => group.dataset.part)", state))

    def choose(self, select, value):
        options = self.browser.find_elements("css selector", select + " option")
        next(each for each in options if each.get_property("value") == value).click()

    def type(self, selector, *keys):
        """Replaces what a field holds."""
        from selenium.webdriver.common.keys import Keys

        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, *keys)

    def value(self, selector):
        return self.find(selector).get_property("value")

    def inject(self, part, fault):
        self.choose("#part", part)
        self.choose("#fault", fault)
        self.find("#inject button").click()

    def fan_turns(self):
        """Whether the drawing moves from one frame to another."""
        return self.browser.execute_async_script("""
            const done = arguments[0];
            const angle = () => getComputedStyle(document.querySelector(".rotor")).transform;
            const after = (frames, then) =>
                frames ? requestAnimationFrame(() => after(frames - 1, then)) : then();
            after(3, () => {
                const before = angle();
                after(5, () => done(angle() !== before));
            });""")

    def complaints(self):
        return [entry["message"] for entry in self.browser.get_log("browser")]
