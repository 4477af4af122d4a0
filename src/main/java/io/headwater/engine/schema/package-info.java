/**
 * Turns rows into Structs under a schema that only grows. Start at {@link TopicSchema}.
 *
 * <p>A {@code Shape} is an object's schema. It has a {@code FieldVariants} for each key, and a slot has a {@code Column}, that
 * is a field of the Struct, for each type that the key has had.
 */
@NullMarked
package io.headwater.engine.schema;

import org.jspecify.annotations.NullMarked;
