solver: solver.cpp
	$(HIPCC) --offload-arch=$(GPUS) solver.cpp -o solver -I$(MPI)/include $(LDFLAGS) -L$(MPI)/lib -lmpi

install:
	install -D -t $(PREFIX)/bin solver
