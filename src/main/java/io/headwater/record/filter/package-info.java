/** The rules that users write about fields, and the filter that holds every part of a record to them. */
@NullMarked
package io.headwater.record.filter;

import org.jspecify.annotations.NullMarked;
