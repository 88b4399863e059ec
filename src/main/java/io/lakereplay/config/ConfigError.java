package io.lakereplay.config;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * One error in a job's settings.
 *
 * @param line in the job file, from 1; 0 when the setting came from elsewhere
 * @param column within the rule's or the setting's own text, from 1; 0 when it has no single
 *     position
 * @param message what is wrong and what to change; it may span lines
 */
public record ConfigError(
    @JsonProperty("line") int line,
    @JsonProperty("column") int column,
    @JsonProperty("message") String message) {}
