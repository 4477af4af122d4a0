/** What is stored in Connect's offsets, and how it is read back. */
package io.headwater.offset;
