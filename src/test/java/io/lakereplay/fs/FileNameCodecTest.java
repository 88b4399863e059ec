package io.lakereplay.fs;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class FileNameCodecTest {
  @Property(seed = "1", tries = 500)
  void testArbitraryBytesRoundTrip(@ForAll("generateFragments") List<String> fragments) {
    Path file = Path.of(URI.create("file:///lake/" + String.join("", fragments)));
    assertThat(
            (Object) FileNameCodec.resolvePath(Path.of("/lake"), FileNameCodec.getFileName(file)))
        .isEqualTo(file);
  }

  @Provide
  Arbitrary<List<String>> generateFragments() {
    return Arbitraries.of(
            "a",
            "+",
            "%25",
            "%20",
            "%5C",
            "%0A",
            "%C3",
            "%BC",
            "%FF",
            "%EE%BE%80",
            "%F0%9F%98%80",
            "%ED%A0%80",
            "%EF%BF%BD",
            "e%CC%81")
        .list()
        .ofMinSize(1)
        .ofMaxSize(8);
  }
}
