/**
 * Turns rows into Structs under an inferred schema that only grows. Start at {@link
 * io.headwater.record.schema.TopicSchema}.
 *
 * <p>A {@code StructNode} is an object's schema. It has {@code FieldVariants} for each key, and those have a {@code
 * Column}, that is a field of the Struct, for each type that the key has had.
 */
@NullMarked
package io.headwater.record.schema;

import org.jspecify.annotations.NullMarked;
