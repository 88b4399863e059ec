package io.lakereplay.config;

import java.io.File;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Converts a lake location to a canonical form that is independent of the working directory. */
public final class LakeUriNormalizer {
  private static final Pattern PLAIN_FILE_URI = Pattern.compile("file:(?://)?(/(?!/)[^%]*)");
  private static final Pattern URI = Pattern.compile("(?s)[A-Za-z][A-Za-z0-9+.-]+:/+(.*)");

  /** Azure's {@code container@account} is no credential, so a colon must come before the @. */
  private static final Pattern CREDENTIALS =
      Pattern.compile(
          "^[^:@/]*+:(?!\\d++/)[^@]*+@|(?i:[?&](sig|x-amz-[a-z-]+|\\w{0,20}(key|token|password))=)");

  private LakeUriNormalizer() {}

  /** Whether a URI has a password or a signed query. */
  public static boolean containsCredentials(String lake) {
    Matcher uri = URI.matcher(lake.strip());
    return uri.matches() && CREDENTIALS.matcher(uri.group(1)).find();
  }

  static String normalize(String location, Path directory) {
    String lake = location.strip();
    Matcher file = PLAIN_FILE_URI.matcher(lake);
    if (file.matches()) {
      lake = file.group(1);
    } else if (lake.equals("~") || lake.startsWith("~/")) {
      lake = System.getProperty("user.home") + lake.substring(1);
    }
    if (!URI.matcher(lake).matches()) {
      // Not java.nio's Path, which rejects names that the locale's charset cannot hold.
      File path =
          new File(lake).isAbsolute()
              ? new File(lake)
              : new File(directory.toAbsolutePath().toFile(), lake);
      lake = path.toURI().normalize().getPath();
    }
    return lake.replaceFirst("(?<=[^/])/$", "");
  }
}
