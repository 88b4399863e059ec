package io.lakereplay.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Drives headless Chromium with keyboard and mouse input. Each step waits for its element. */
public final class Browser implements AutoCloseable {
  private static final Path SCREENSHOT_DIRECTORY = Path.of("target", "screenshots");
  private static final int MAX_TAB_PRESSES = 150;

  public final ChromeDriver driver;

  /** Skips the test if there is no browser, except in CI, where that is a failure. */
  public Browser() {
    Optional<File> chromium = findExecutable("chromium", "chromium-browser", "google-chrome");
    Optional<File> chromedriver = findExecutable("chromedriver");
    if (chromium.isEmpty() || chromedriver.isEmpty()) {
      String cause = "chromium and chromedriver are not both on PATH.";
      assertThat(System.getenv("CI")).as(cause).isNull();
      System.err.println("Skipped the console's browser tests: " + cause);
      assumeTrue(false, cause);
    }
    ChromeOptions options = new ChromeOptions().setBinary(chromium.orElseThrow());
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-dev-shm-usage",
        "--hide-scrollbars");
    if ("root".equals(System.getProperty("user.name"))) {
      options.addArguments("--no-sandbox");
    }
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(chromedriver.orElseThrow())
                .build(),
            options);
    emulateDisplay(1360, 900, "light");
  }

  private static Optional<File> findExecutable(String... names) {
    return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
        .flatMap(directory -> Arrays.stream(names).map(name -> new File(directory, name)))
        .filter(File::canExecute)
        .findFirst();
  }

  static ConditionFactory awaitCondition() {
    return Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofSeconds(40))
        .ignoreExceptions();
  }

  /** Opens {@code view} with an empty session storage. */
  public void openView(URI console, String view) {
    driver.get(console + "#/replays");
    driver.executeScript("sessionStorage.clear()");
    driver.get("about:blank");
    driver.get(console + "#/" + view);
  }

  public WebElement findElement(String selector) {
    return findElement(By.cssSelector(selector));
  }

  private WebElement findElement(By by) {
    return awaitCondition()
        .alias(by.toString())
        .until(
            () -> driver.findElements(by).stream().filter(WebElement::isDisplayed).findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }

  List<String> getTexts(String selector) {
    return driver.findElements(By.cssSelector(selector)).stream().map(WebElement::getText).toList();
  }

  public void awaitText(String selector, String text) {
    awaitCondition()
        .untilAsserted(() -> assertThat(String.join("\n", getTexts(selector))).contains(text));
  }

  /** Focuses a button, link or summary element with the Tab key only, and presses Enter. */
  public void activateControl(String label) {
    String scope = driver.findElements(By.tagName("dialog")).isEmpty() ? "" : "//dialog";
    focusWithTab(
        findElement(
            By.xpath(
                scope
                    + "//*[self::button or self::a or self::summary][starts-with(normalize-space(), '"
                    + label
                    + "')][not(@aria-disabled='true')]")));
    sendKeys(Keys.ENTER);
  }

  /** Focuses a field with the Tab key only, and replaces its text. */
  public void replaceText(String name, CharSequence... text) {
    WebElement field = findElement("[name=" + name + "]");
    focusWithTab(field);
    field.sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE);
    field.sendKeys(text);
  }

  void focusWithTab(WebElement target) {
    for (int tabCount = 0; !driver.switchTo().activeElement().equals(target); tabCount++) {
      assertThat(tabCount).as("Tab presses to reach " + target).isLessThan(MAX_TAB_PRESSES);
      sendKeys(Keys.TAB);
    }
  }

  public void sendKeys(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  /** Drags between two fractions of an element's width. */
  void dragAcross(String selector, double from, double to) {
    WebElement element = findElement(selector);
    int width = element.getSize().getWidth();
    new Actions(driver)
        .moveToElement(element, (int) ((from - 0.5) * width), 0)
        .clickAndHold()
        .moveByOffset((int) ((to - from) * width), 0)
        .release()
        .moveToLocation(0, 0)
        .perform();
  }

  /** Returns script errors and CSP violations, but not the API's error responses. */
  List<String> getConsoleErrors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .filter(entry -> entry.getLevel().equals(Level.SEVERE))
        .map(LogEntry::getMessage)
        .filter(message -> !message.matches("\\S*/(api/\\S*)? - Failed to load resource.*"))
        .toList();
  }

  /**
   * Saves a narrow dark and a wide light screenshot, and asserts that neither scrolls horizontally.
   */
  void saveScreenshots(String name) {
    emulateDisplay(400, 1500, "dark");
    saveScreenshot(name + "-narrow-dark");
    emulateDisplay(1360, 900, "light");
    saveScreenshot(name);
  }

  private void saveScreenshot(String name) {
    awaitCondition()
        .untilAsserted(
            () ->
                assertThat(
                        driver.executeScript(
                            "return document.documentElement.scrollWidth <= innerWidth"))
                    .as(name + " fits")
                    .isEqualTo(true));
    try {
      Files.write(
          Files.createDirectories(SCREENSHOT_DIRECTORY).resolve(name + ".png"),
          driver.getScreenshotAs(OutputType.BYTES));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void emulateDisplay(int width, int height, String colorScheme) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colorScheme))));
  }

  @Override
  public void close() {
    driver.quit();
  }
}
