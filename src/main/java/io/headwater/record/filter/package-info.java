/** The rules that users write about fields, and the filter that holds every part of a record to them. */
package io.headwater.record.filter;
