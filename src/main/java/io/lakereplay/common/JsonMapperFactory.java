package io.lakereplay.common;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;

/** Creates the mappers for all stored, printed and served JSON. */
public final class JsonMapperFactory {
  private JsonMapperFactory() {}

  /**
   * The mapper writes only what has a {@code @JsonProperty} name, so adding or renaming a method
   * cannot change a format.
   */
  public static ObjectMapper createMapper() {
    return new ObjectMapper()
        .setVisibility(PropertyAccessor.GETTER, Visibility.NONE)
        .setVisibility(PropertyAccessor.IS_GETTER, Visibility.NONE);
  }
}
