/* The few Xlib names that GL/glx.h mentions. Its users pass only handles and pointers, so X11 itself is not needed. */
#ifndef CAIRN_X11_TYPES_H
#define CAIRN_X11_TYPES_H

typedef unsigned long XID;
typedef XID Colormap, Drawable, Font, Pixmap, Window;
typedef struct _XDisplay Display;
typedef struct XVisualInfo XVisualInfo;

#define Bool int
#define Status int
#define None 0L

#endif
