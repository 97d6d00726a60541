app: main.c
	$(CC) -O2 main.c -o app -lOpenCL
