package io.lakereplay.archive.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroDatumReaderTest {
  private static AvroDatumReader createReader(String schema) {
    return new AvroDatumReader(new Schema.Parser().parse(schema.replace('\'', '"')));
  }

  private static String readAsText(AvroDatumReader reader, String hex) {
    byte[] bytes = HexFormat.of().parseHex(hex);
    Object datum = reader.readDatum(new AvroBinaryDecoder(bytes, 0, bytes.length));
    return new String(new RowValue(datum).toBytes(), UTF_8);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ['null','int','long'] | 0203 | -2
          'float' | 0000c03f | 1.5
          {'type':'enum','name':'E','symbols':['A','B']} | 02 | B
          {'type':'bytes','logicalType':'decimal','precision':4,'scale':2} | 0404d2 | 12.34
          {'type':'fixed','name':'F','size':2,'logicalType':'decimal','precision':4,'scale':1} | 04d2 | 123.4
          {'type':'array','items':'bytes'} | 010402ff00 | ["/w=="]
          {'type':'map','values':'boolean'} | 0402620102610000 | {"b":true,"a":false}
          {'type':'map','values':{'type':'string','java-class':'java.net.URI'}} | 020261022000 | {"a":" "}
          """)
  void testDatumIsConvertedToPlainJson(String schema, String hex, String expected) {
    assertThat(readAsText(createReader(schema), hex)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'bytes' | f0ffffff0f
          'string' | 01
          {'type':'array','items':'null'} | f0ffffff0f
          {'type':'fixed','name':'F','size':2000000000} | 00
          {'type':'enum','name':'E','symbols':['A']} | 02
          ['null','long'] | 04
          ['null','long'] | 01
          """)
  void testInvalidLengthOrIndexIsCorruption(String schema, String hex) {
    assertThatThrownBy(() -> readAsText(createReader(schema), hex))
        .isInstanceOf(CorruptFileException.class);
  }

  @Test
  void testNestingDepthIsLimited() {
    AvroDatumReader reader =
        createReader("{'type':'record','name':'N','fields':[{'name':'n','type':['null','N']}]}");

    assertThatThrownBy(() -> readAsText(reader, "02".repeat(500) + "00"))
        .isInstanceOf(CorruptFileException.class)
        .hasMessageContaining("500");
    assertThat(readAsText(reader, "02".repeat(499) + "00"))
        .isEqualTo("{\"n\":".repeat(500) + "null" + "}".repeat(500));
  }

  @Test
  void testSchemaThatAlwaysRecursesIsCorruption() {
    String schema = "{'type':'record','name':'N','fields':[{'name':'n','type':'N'}]}";

    assertThatThrownBy(() -> readAsText(createReader(schema), "00"))
        .isInstanceOf(CorruptFileException.class);
  }
}
