package io.lakereplay.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyPathRedactorTest {
  private static final String FILE = "/Start=2024-07-01/ts_1_2_part_0_off_3_4.avro";

  @Property(tries = 300, seed = "1")
  void testAnyKeyIsRemovedAndBothFileNamesRemain(
      @ForAll @Chars({'a', '/', ' ', ':', '"', '\n', '=', '%', '(', 'é'}) @StringLength(max = 12)
          String key) {
    String template = "/l/Topic=t/Key=%s" + FILE + " overlaps /l/Topic=t/Key=%s" + FILE + ": bad";

    assertThat(KeyPathRedactor.redact(template.formatted(key, key)))
        .isEqualTo(template.formatted("******", "******"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Reading Key=ann/ts_1_2_part_0_off_3_4.avro | Reading Key=******/ts_1_2_part_0_off_3_4.avro
          /l/Key=ann/copy.avro: bad name             | /l/Key=******/copy.avro: bad name
          /l/Key=a/Key=b/Start=2024-07-01: denied    | /l/Key=******/Start=2024-07-01: denied
          /l/Key=ann: permission denied              | /l/Key=******: permission denied
          cannot list /l/Key={"id": "ann"}           | cannot list /l/Key=******
          GET /l/Key%3Da%20b/Start%3D2024-07-01/x    | GET /l/Key%3D******/Start%3D2024-07-01/x
          ?prefix=l%2FKey%3Dann%2FStart%3D2024-07-01 | ?prefix=l%2FKey%3D******%2FStart%3D2024-07-01
          partitionKey=7 in /l/Topic=t/x.avro        | partitionKey=7 in /l/Topic=t/x.avro
          """)
  void testLibraryFormsOfPath(String text, String expected) {
    assertThat(KeyPathRedactor.redact(text)).isEqualTo(expected);
    assertThat(KeyPathRedactor.redact(expected)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          transformations: [HASH key]                                            | true
          transformations: [hash   KEY.id]                                       | true
          transformations: [AT key SET TO x]                                     | true
          transformations: [REMOVE key.tenant]                                   | true
          transform: {searchReplace: {key: key, regex: a, replacement: b}}       | true
          keyRewrite: {A: {matchPattern: a, rewritePattern: b}}                  | true
          transformations: [HASH value.key, AT header.key SET TO key]            | false
          transform: {searchReplace: {key: keyword, regex: a, replacement: b}}   | false
          replayedKeysSuffix: x                                                  | false
          """)
  void testKeysAreRedactedOnlyIfJobChangesThem(String yaml, boolean isRedacted) {
    String path = "Key=ann" + FILE;
    String expected = isRedacted ? "Key=******" + FILE : path;

    assertThat(SecretRedactor.of(Jobs.parseJob(yaml)).redact(path)).isEqualTo(expected);
    assertThat(Jobs.parseRawConfig(yaml).createRedactor(Map.of()).redact(path)).isEqualTo(expected);
  }
}
